(** Sums, averages, indicators and suprema. *)
From Coq Require Export Reals List Lra Lia Psatz Classical FunctionalExtensionality.
From Coquelicot Require Import Rbar Lub.
From VRM Require Export Statements.
Export ListNotations.
Open Scope R_scope.
#[export] Set Bullet Behavior "Strict Subproofs".

Lemma sum_nil {A} (f : A -> R) : sum [] f = 0.
Proof. reflexivity. Qed.
Lemma sum_cons {A} (a : A) l f : sum (a :: l) f = f a + sum l f.
Proof. reflexivity. Qed.
Lemma size_nil A : size (@nil A) = 0.
Proof. reflexivity. Qed.
Lemma size_cons {A} (a : A) l : size (a :: l) = size l + 1.
Proof. apply S_INR. Qed.
Lemma size_at_least_one {A} (a : A) l : In a l -> 1 <= size l.
Proof. intros H. apply (le_INR 1). destruct l; simpl in *; [tauto | lia]. Qed.

Section Sums.
  Context {A : Type}.
  Implicit Types (l : list A) (f g : A -> R).

  Lemma sum_le l f g : (forall a, In a l -> f a <= g a) -> sum l f <= sum l g.
  Proof.
    induction l; intros H; rewrite ?sum_nil, ?sum_cons; [lra |].
    apply Rplus_le_compat; auto with datatypes.
  Qed.

  Lemma sum_ext l f g : (forall a, In a l -> f a = g a) -> sum l f = sum l g.
  Proof. intros H. unfold sum. f_equal. now apply map_ext_in. Qed.

  Lemma sum_plus l f g : sum l (fun a => f a + g a) = sum l f + sum l g.
  Proof. induction l; rewrite ?sum_nil, ?sum_cons; lra. Qed.

  Lemma sum_minus l f g : sum l (fun a => f a - g a) = sum l f - sum l g.
  Proof. induction l; rewrite ?sum_nil, ?sum_cons; lra. Qed.

  Lemma sum_scale l c f : sum l (fun a => c * f a) = c * sum l f.
  Proof. induction l; rewrite ?sum_nil, ?sum_cons; nra. Qed.

  Lemma sum_const l c : sum l (fun _ => c) = size l * c.
  Proof. induction l; rewrite ?sum_nil, ?sum_cons, ?size_nil, ?size_cons; nra. Qed.

  Lemma sum_app l l' f : sum (l ++ l') f = sum l f + sum l' f.
  Proof. induction l; cbn [app]; rewrite ?sum_nil, ?sum_cons; lra. Qed.

  Lemma sum_map {C} (g : C -> A) (l : list C) f : sum (map g l) f = sum l (fun c => f (g c)).
  Proof. unfold sum. now rewrite map_map. Qed.

  Lemma sum_nonneg l f : (forall a, In a l -> 0 <= f a) -> 0 <= sum l f.
  Proof. intros H. rewrite <- (Rmult_0_r (size l)), <- sum_const. now apply sum_le. Qed.

  Lemma term_le_sum l f a : (forall a, 0 <= f a) -> In a l -> f a <= sum l f.
  Proof.
    intros H (before & after & ->)%in_split. rewrite sum_app, sum_cons.
    pose proof (sum_nonneg before f (fun a _ => H a)).
    pose proof (sum_nonneg after f (fun a _ => H a)). lra.
  Qed.

  Lemma average_le l f g : (forall a, In a l -> f a <= g a) -> average l f <= average l g.
  Proof.
    intros H. destruct l as [| a l]; [unfold average; rewrite !sum_nil; lra |].
    pose proof (size_at_least_one a (a :: l) (in_eq _ _)).
    apply Rmult_le_compat_r; [left; apply Rinv_0_lt_compat; lra | now apply sum_le].
  Qed.

  Lemma average_const l c : (0 < length l)%nat -> average l (fun _ => c) = c.
  Proof. intros H%lt_0_INR. unfold average. rewrite sum_const. unfold size. field. lra. Qed.
End Sums.

Lemma sum_swap {A C} (l : list A) (m : list C) f :
  sum l (fun a => sum m (f a)) = sum m (fun c => sum l (fun a => f a c)).
Proof.
  induction l as [| a l IH].
  - change (0 = sum m (fun _ => 0)). rewrite sum_const. ring.
  - rewrite sum_cons, IH, <- sum_plus. reflexivity.
Qed.

Lemma average_singleton {A} (a : A) f : average [a] f = f a.
Proof. unfold average, sum, size. simpl. field. Qed.

Lemma average_repeat {A} (a : A) n f : (0 < n)%nat -> average (repeat a n) f = f a.
Proof.
  intros Positive. rewrite <- (average_const (repeat a n) (f a)) by now rewrite repeat_length.
  unfold average. f_equal. apply sum_ext. now intros b ->%repeat_spec.
Qed.

Lemma average_above {A} (l : list A) f c a :
  (forall b, In b l -> c <= f b) -> In a l -> c < f a -> c < average l f.
Proof.
  intros AtLeast Member Above. pose proof (size_at_least_one _ _ Member) as Size.
  assert (Total : sum l (fun _ => c) < sum l f).
  { destruct (in_split _ _ Member) as (before & after & ->). rewrite !sum_app, !sum_cons.
    apply Rplus_le_lt_compat; [| apply Rplus_lt_le_compat; [exact Above |]].
    all: apply sum_le; auto with datatypes. }
  rewrite sum_const in Total. apply (Rmult_lt_reg_l (size l)); [lra |].
  unfold average. field_simplify; lra.
Qed.

Lemma dot_cons {Z} w weights (z : Z) s f :
  dot (w :: weights) (z :: s) f = w * f z + dot weights s f.
Proof. reflexivity. Qed.

Lemma dot_map {X Y} (g : X -> Y) f weights :
  forall s, dot weights (map g s) f = dot weights s (fun x => f (g x)).
Proof.
  induction weights as [| a weights IH]; intros [| x s]; try reflexivity.
  cbn [map]. now rewrite !dot_cons, IH.
Qed.

Lemma indicator_cases (A : Prop) : A /\ indicator A = 1 \/ ~ A /\ indicator A = 0.
Proof.
  unfold indicator. destruct ClassicalDedekindReals.sig_not_dec as [H%NNPP | H]; auto.
Qed.

(** Split on A, and put the value of its indicator into the goal. *)
Ltac by_cases A := let H := fresh "Case" in destruct (indicator_cases A) as [[H ->] | [H ->]].

Lemma indicator_true (A : Prop) : A -> indicator A = 1.
Proof. by_cases A; tauto. Qed.
Lemma indicator_false (A : Prop) : ~ A -> indicator A = 0.
Proof. by_cases A; tauto. Qed.
Lemma indicator_range (A : Prop) : 0 <= indicator A <= 1.
Proof. by_cases A; lra. Qed.
Lemma indicator_le (A C : Prop) : (A -> C) -> indicator A <= indicator C.
Proof. by_cases A; by_cases C; tauto || lra. Qed.
Lemma indicator_iff (A C : Prop) : (A <-> C) -> indicator A = indicator C.
Proof. intros H. apply Rle_antisym; apply indicator_le, H. Qed.

Lemma sup_where_spec {A} (S : A -> Prop) f c a :
  (forall a, S a -> f a <= c) -> S a -> f a <= sup_where S f <= c.
Proof.
  intros Bound Member. unfold sup_where. set (values x := exists a, S a /\ x = f a).
  destruct (Lub_Rbar_correct values) as [Upper Least].
  assert (Rbar_le (f a) (Lub_Rbar values)) by (apply Upper; now exists a).
  assert (Rbar_le (Lub_Rbar values) c) by (apply Least; intros x (b & ? & ->); now apply Bound).
  destruct Lub_Rbar; simpl in *; tauto.
Qed.

Lemma sup_spec {A} (f : A -> R) c a : (forall a, f a <= c) -> f a <= sup f <= c.
Proof. intros. now apply sup_where_spec. Qed.

Lemma sup_range {I} (f : I -> R) a b :
  inhabited I -> (forall i, a <= f i <= b) -> a <= sup f <= b.
Proof.
  intros [i] Range. pose proof (Range i).
  pose proof (sup_spec f b i (fun j => proj2 (Range j))). lra.
Qed.

Definition bounded_above {I} (g : I -> R) := exists k, forall i, g i <= k.

Section Suprema.
  Context {I : Type}.
  Implicit Types g h : I -> R.

  Lemma le_sup g : bounded_above g -> forall i, g i <= sup g.
  Proof. intros [k Bound] i. exact (proj1 (sup_spec g k i Bound)). Qed.

  Lemma sup_le g k : inhabited I -> (forall i, g i <= k) -> sup g <= k.
  Proof. intros [i] Bound. exact (proj2 (sup_spec g k i Bound)). Qed.

  Lemma sup_ext g h : (forall i, g i = h i) -> sup g = sup h.
  Proof. now intros ->%functional_extensionality. Qed.

  Lemma bounded_above_plus g h :
    bounded_above g -> bounded_above h -> bounded_above (fun i => g i + h i).
  Proof. intros [k Hg] [l Hh]. exists (k + l). intro i. now apply Rplus_le_compat. Qed.

  Lemma sup_le_sup g h k : inhabited I -> bounded_above h ->
    (forall i, g i <= h i + k) -> sup g <= sup h + k.
  Proof.
    intros HI Hh Le. apply (sup_le _ _ HI). intro i.
    pose proof (le_sup h Hh i). pose proof (Le i). lra.
  Qed.

  Lemma sup_affine g a k : inhabited I -> bounded_above g -> 0 < a ->
    sup (fun i => a * g i + k) = a * sup g + k.
  Proof.
    intros HI Hg Ha. set (h i := a * g i + k).
    assert (Upper : forall i, h i <= a * sup g + k).
    { intro i. pose proof (le_sup g Hg i). unfold h. nra. }
    apply Rle_antisym; [exact (sup_le _ _ HI Upper) |].
    assert (Undo : a * ((sup h - k) / a) = sup h - k) by (field; lra).
    enough (sup g <= (sup h - k) / a) by nra.
    apply (sup_le _ _ HI). intro i. pose proof (le_sup h (ex_intro _ _ Upper) i) as Le.
    unfold h at 1 in Le. nra.
  Qed.
End Suprema.

Lemma Rabs_range x c : Rabs x <= c <-> - c <= x <= c.
Proof. unfold Rabs. destruct Rcase_abs; lra. Qed.
