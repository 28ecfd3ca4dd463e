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

Lemma Rabs_range x c : Rabs x <= c <-> - c <= x <= c.
Proof. unfold Rabs. destruct Rcase_abs; lra. Qed.
