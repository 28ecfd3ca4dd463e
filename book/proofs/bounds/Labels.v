(** Vectors with one entry for each of k labels, and measurable choices of a label. *)
From VRM Require Export Variance.

Definition labels k := seq 0 k.

Lemma in_labels k y : In y (labels k) <-> (y < k)%nat.
Proof. unfold labels. rewrite in_seq. lia. Qed.

Lemma sum_labels_const k c : sum (labels k) (fun _ => c) = INR k * c.
Proof. rewrite sum_const. unfold size, labels. now rewrite seq_length. Qed.

Lemma sum_selects k y (c : nat -> R) :
  (y < k)%nat -> sum (labels k) (fun j => indicator (y = j) * c j) = c y.
Proof.
  intros Hy%in_labels. destruct (in_split _ _ Hy) as (before & after & Split).
  assert (Once : NoDup (labels k)) by apply seq_NoDup.
  rewrite Split in *. apply NoDup_remove_2 in Once.
  assert (Others : sum (before ++ after) (fun j => indicator (y = j) * c j) = 0).
  { rewrite (sum_ext _ _ (fun _ => 0)), sum_const; [ring |].
    intros j Hj. rewrite indicator_false; [ring | congruence]. }
  rewrite sum_app in *. rewrite sum_cons, indicator_true by reflexivity. lra.
Qed.

Lemma one_label_share k y : (y < k)%nat -> 0 < 1 / INR k <= 1.
Proof.
  intros Hy. assert (Hk : 1 <= INR k) by (apply (le_INR 1); lia).
  assert (Cancel : 1 / INR k * INR k = 1) by (field; lra). nra.
Qed.

(** ** The one-hot vector of y, less its mean *)

Definition centred k (y j : nat) := indicator (y = j) - 1 / INR k.

Section Centred.
  Context (k y : nat) (Hy : (y < k)%nat).

  Let k_nonzero : INR k <> 0.
  Proof. apply not_0_INR. lia. Qed.

  Lemma centred_dot c :
    sum (labels k) (fun j => centred k y j * c j) = c y - 1 / INR k * sum (labels k) c.
  Proof.
    rewrite <- (sum_selects k y c Hy), <- sum_scale, <- sum_minus.
    apply sum_ext. intros. unfold centred. ring.
  Qed.

  Lemma centred_total : sum (labels k) (centred k y) = 0.
  Proof.
    rewrite (sum_ext _ _ (fun j => centred k y j * 1)) by (intros; ring).
    rewrite centred_dot, sum_labels_const. field. exact k_nonzero.
  Qed.

  Lemma centred_squares : sum (labels k) (fun j => centred k y j ^ 2) = 1 - 1 / INR k.
  Proof.
    rewrite (sum_ext _ _ (fun j => centred k y j * centred k y j)) by (intros; ring).
    rewrite centred_dot, centred_total. unfold centred. rewrite indicator_true by reflexivity. ring.
  Qed.

  Lemma entry_square c : sum (labels k) c = 0 ->
    c y ^ 2 <= (1 - 1 / INR k) * sum (labels k) (fun j => c j ^ 2).
  Proof.
    intros Total. pose proof (cauchy_schwarz (labels k) (centred k y) c) as Bound.
    rewrite centred_dot, centred_squares, Total in Bound. lra.
  Qed.
End Centred.

(** ** The largest entry *)

(** The floor of 0 changes nothing when the entries add up to 0. *)
Fixpoint largest k (c : nat -> R) :=
  match k with O => 0 | S j => Rmax (c j) (largest j c) end.

Lemma largest_nonneg k c : 0 <= largest k c.
Proof. induction k as [| k IH]; [apply Rle_refl | exact (Rle_trans _ _ _ IH (Rmax_r _ _))]. Qed.

Lemma entry_le_largest k c y : (y < k)%nat -> c y <= largest k c.
Proof.
  induction 1 as [| k _ IH]; [apply Rmax_l | exact (Rle_trans _ _ _ IH (Rmax_r _ _))].
Qed.

Lemma largest_cases k c (A : R -> Prop) :
  A 0 -> (forall y, (y < k)%nat -> A (c y)) -> A (largest k c).
Proof.
  intros Floor. induction k as [| k IH]; intros Entries; [exact Floor |].
  cbn [largest]. apply Rmax_case; auto.
Qed.

Lemma largest_square k c : (0 < k)%nat -> sum (labels k) c = 0 ->
  largest k c ^ 2 <= (1 - 1 / INR k) * sum (labels k) (fun j => c j ^ 2).
Proof.
  intros Hk Total. apply largest_cases.
  - pose proof (entry_square k 0 Hk c Total). pose proof (pow2_ge_0 (c O)). lra.
  - intros y Hy. exact (entry_square k y Hy c Total).
Qed.

(** ** Measurability *)

Lemma bounded_largest {W : space} k (c : W -> nat -> R) :
  (forall y, bounded_measurable (fun w => c w y)) -> bounded_measurable (fun w => largest k (c w)).
Proof.
  intros Hc. induction k as [| k IH]; [exact (bounded_const 0) | exact (bounded_max _ _ (Hc k) IH)].
Qed.

Lemma labelling_after {W X : space} k (g : X -> nat) (h : W -> X) :
  labelling k g -> measurable_map h -> labelling k (fun w => g (h w)).
Proof.
  intros [Range Hg] Hh. split; [intro; apply Range |].
  intro y. exact (bounded_after _ h (Hg y) Hh).
Qed.

Lemma bounded_selected {W : space} k (g : W -> nat) (c : W -> nat -> R) : labelling k g ->
  (forall y, bounded_measurable (fun w => c w y)) -> bounded_measurable (fun w => c w (g w)).
Proof.
  intros [Range Hg] Hc. apply (bounded_ext _ _ (fun w => sum_selects k (g w) (c w) (Range w))).
  apply (bounded_sum _ (fun y w => indicator (g w = y) * c w y)). intros y _.
  exact (bounded_times _ _ (Hg y) (Hc y)).
Qed.
