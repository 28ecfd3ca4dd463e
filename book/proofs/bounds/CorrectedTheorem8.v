(** R2b: symmetrisation under the exponential, and Chernoff's bound. *)
From VRM Require Import Centring Massart.

Section MeanCover.
  Context {Z : space} (p : problem Z) (N : nat) (radius : R) (M : list Z -> R).
  Hypotheses (Hp : regular_problem p) (HN : (0 < N)%nat) (Counts : counts_a_cover p N radius M).
  Let P := truth p.
  Let H := centre p (phi p).
  Let HP : probability P := truth_probability p (proj1 Hp).
  Let Regular : regular_class P H (B p / 2) := smoothed_is_regular p Hp.
  Let Centred := class_is_centred _ _ _ Regular.
  Let HM : statistic N M := proj1 Counts.

  Lemma mean_count_at_least_one : 1 <= sample P N M.
  Proof.
    rewrite <- (sample_const P HP N 1). apply (sample_le P HP); [measurable | exact HM |].
    intros s Length. destruct (proj2 Counts s Length) as (centres & Cover & Count).
    exact (cover_count_positive H _ Centred s radius _ centres
      (covers_centre p _ _ _ _ Cover) Count).
  Qed.

  Lemma deviation_mgf t : 0 < t ->
    sample P N (fun s => exp (t * total_deviation P H s))
    <= exp (INR N * (2 * t * radius + t ^ 2 * B p ^ 2 / 2)) * sample P N M.
  Proof.
    intros Ht. pose proof (exp_convex_increasing t Ht) as Convex.
    eapply Rle_trans; [exact (convex_symmetrisation P H _ Regular _ Convex N) |].
    rewrite <- (sample_scale P HP N _ M HM).
    apply (sample_le P HP); [unfold correlation; measurable | measurable |].
    intros s Length. destruct (proj2 Counts s Length) as (centres & Cover & Count).
    replace (t ^ 2 * B p ^ 2 / 2) with ((2 * t) ^ 2 * (B p / 2) ^ 2 / 2) by field.
    eapply Rle_trans; [| apply (massart_mgf H _ Centred N s radius _ centres HN Length
      (covers_centre p _ _ _ _ Cover) Count); lra].
    right. apply mean_ext. intro. f_equal. ring.
  Qed.
End MeanCover.

Theorem corrected_theorem_8_holds : corrected_theorem_8.
Proof.
  intros Z p N radius M delta Hp Counts HN Hdelta.
  pose proof (B_positive p (proj1 Hp)) as HB. pose proof (lt_0_INR N HN) as Positive.
  pose proof (mean_count_at_least_one p N radius M Hp Counts) as Count.
  set (ratio := sample (truth p) N M / delta). set (x := sqrt _).
  assert (Product : sample (truth p) N M = delta * ratio) by (unfold ratio; field; lra).
  assert (Large : 1 < ratio) by nra. pose proof (ln_positive ratio Large) as Log.
  assert (Inside : 0 < 2 * ln ratio / INR N) by (apply Rdiv_lt_0_compat; lra).
  assert (Square : ln ratio = INR N * x ^ 2 / 2).
  { unfold x. rewrite pow2_sqrt by lra. field. lra. }
  assert (Rate : 0 < x / B p) by exact (Rdiv_lt_0_compat _ _ (sqrt_lt_R0 _ Inside) HB).
  eapply with_probability_weaken.
  - apply (chernoff _ (truth_probability p (proj1 Hp)) N _ _ (INR N * (2 * radius + B p * x)) delta
      (total_deviation_statistic _ _ _ (smoothed_is_regular p Hp) N) Rate).
    eapply Rle_trans; [exact (deviation_mgf p N radius M Hp HN Counts _ Rate) | right].
    rewrite Product, Rmult_comm, Rmult_assoc, <- (exp_ln ratio), <- exp_plus, Square by lra.
    do 2 f_equal. field. lra.
  - intros s Length Small%Rlt_le f.
    pose proof (gap_by_total_deviation p Hp N s _ HN Length Small f) as Gap. unfold gap in Gap. lra.
Qed.
