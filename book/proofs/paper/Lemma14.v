(** Lemma 14: Hoeffding's bound fails below the mean, and holds at or above it. *)
From VRM Require Import Concentration Finite.

(** The sum of the terms with the numbers [first] to [first + N - 1]. *)
Definition sum_of_terms {Z} (x : nat -> Z -> R) first N (s : list Z) :=
  sum (combine (seq first N) s) (fun '(n, z) => x n z).

Lemma sum_of_terms_cons {Z} (x : nat -> Z -> R) first N z s :
  sum_of_terms x first (S N) (z :: s) = x first z + sum_of_terms x (S first) N s.
Proof. reflexivity. Qed.

(** ** The counterexample: ten fair tosses, at the level 1/2 *)

Definition toss : law bool := coin true false.
Definition heads (n : nat) (z : bool) := if z then 1 else 0.

(** The sum passes 1/2 whenever the first toss is heads. *)
Lemma heads_are_likely N :
  1 / 2 <= chance (sample toss (S N)) (fun s => sum_of_terms heads 0 (S N) s > 1 / 2).
Proof.
  apply Rle_trans with (sample toss (S N) (fun s => heads 0 (hd false s))).
  - cbn [sample hd]. unfold toss at 1, coin at 1.
    rewrite !(finite_const _ (sample_finite toss N (coin_finite _ _))). cbn [heads]. lra.
  - apply (finite_sample_le toss (coin_finite _ _)). intros [| [|] s] _;
      try apply indicator_range.
    assert (Rest : 0 <= sum_of_terms heads 1 N s).
    { apply sum_nonneg. intros [n [|]] _; cbn [heads]; lra. }
    rewrite sum_of_terms_cons, indicator_true; cbn [heads hd]; lra.
Qed.

Theorem lemma_14_fails : ~ lemma_14.
Proof.
  intros Claim.
  assert (Mean : forall n, toss (heads n) = 1 / 2) by (intro; unfold toss, coin, heads; lra).
  assert (Bound : inequality_31 toss heads (fun _ => - (1 / 2)) (fun _ => 1 / 2) 10 (1 / 2)).
  { apply Claim; [apply coin_finite | | lra]. split; [lia |]. split; [intro; lra |].
    intros n z. rewrite Mean. destruct z; cbn [heads]; lra. }
  apply (Rle_trans _ _ _ (heads_are_likely 9)) in Bound.
  replace (-2 * _ / _) with (- (81 / 20)) in Bound.
  - rewrite exp_Ropp in Bound. pose proof (exp_ineq1_le (81 / 20)) as Large.
    assert (Inverse : exp (81 / 20) * / exp (81 / 20) = 1) by (field; lra). nra.
  - unfold mean_of_sum. cbn [seq]. rewrite !sum_cons, !sum_nil, !Mean. field.
Qed.

(** ** The repair *)

Section Repair.
  Context {Z : space} (P : law Z) (x : nat -> Z -> R) (a b : nat -> R).
  Hypotheses (HP : probability P) (Hx : forall n, bounded_measurable (x n)).
  Hypotheses (Ordered : forall n, a n < b n) (Range : forall n z, a n <= x n z - P (x n) <= b n).

  Lemma sum_of_terms_statistic N : forall first, statistic N (sum_of_terms x first N).
  Proof.
    induction N as [| N IH]; intro first; [exact (bounded_const 0) |].
    exact (bounded_plus _ _ (bounded_after _ _ (Hx first) (map_fst _ map_identity))
      (bounded_after _ _ (IH (S first)) (map_snd _ map_identity))).
  Qed.

  Lemma term_mgf t n :
    P (fun z => exp (t * x n z)) <= exp (t * P (x n) + t ^ 2 * (b n - a n) ^ 2 / 8).
  Proof.
    replace (b n - a n) with (b n + P (x n) - (a n + P (x n))) by ring.
    apply (hoeffding_lemma P HP); [apply Hx | pose proof (Ordered n); lra |].
    intro z. pose proof (Range n z). lra.
  Qed.

  (** By independence, the terms' moment generating functions multiply. *)
  Lemma sum_mgf t N : forall first,
    sample P N (fun s => exp (t * sum_of_terms x first N s))
    <= exp (t * sum (seq first N) (fun n => P (x n))
            + t ^ 2 * sum (seq first N) (fun n => (b n - a n) ^ 2) / 8).
  Proof.
    induction N as [| N IH]; intro first; [apply exp_le; cbn; lra |].
    pose proof (sum_of_terms_statistic N (S first)) as Hrest. cbn [sample seq].
    set (rest := sample P N (fun s => exp (t * sum_of_terms x (S first) N s))).
    rewrite (mean_ext P _ (fun z => rest * exp (t * x first z))).
    - rewrite (mean_scale P HP) by measurable. eapply Rle_trans.
      + apply Rmult_le_compat; [| | apply IH | apply term_mgf].
        * rewrite <- (sample_const P HP N 0).
          apply (sample_le P HP); [measurable | measurable | intros; apply exp_nonneg].
        * apply (mean_nonneg P HP); [measurable | intro; apply exp_nonneg].
      + rewrite <- exp_plus, !sum_cons. apply exp_le. lra.
    - intro z. unfold rest. rewrite Rmult_comm, <- (sample_scale P HP) by measurable.
      apply sample_ext. intros s _. rewrite sum_of_terms_cons, <- exp_plus. f_equal. ring.
  Qed.
End Repair.

Theorem lemma_14_repaired_holds : lemma_14_repaired.
Proof.
  intros Z P x a b N xi HP Hx (HN & Ordered & Range) Above. unfold inequality_31.
  set (V := sum (seq 0 N) (fun n => (b n - a n) ^ 2)).
  assert (HV : 0 < V).
  { apply Rlt_le_trans with ((b O - a O) ^ 2); [pose proof (Ordered O); nra |].
    apply (term_le_sum _ (fun n => (b n - a n) ^ 2)); [intro; apply pow2_ge_0 |].
    apply in_seq. lia. }
  (* The best t, which is allowed exactly because xi is at least the mean. *)
  set (t := 4 * (xi - mean_of_sum P x N) / V).
  assert (Ht : 0 <= t) by (apply Rle_mult_inv_pos; lra).
  apply (Rle_trans _ _ _ (chernoff_tail P N _ t xi HP (sum_of_terms_statistic x Hx N 0) Ht)).
  eapply Rle_trans.
  - apply Rmult_le_compat_l; [apply exp_nonneg | exact (sum_mgf P x a b HP Hx Ordered Range t N 0)].
  - rewrite <- exp_plus. apply exp_le. right. fold V. unfold t, mean_of_sum. field. lra.
Qed.
