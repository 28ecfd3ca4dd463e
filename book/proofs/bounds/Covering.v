(** R2: McDiarmid's inequality, symmetrisation and Massart's lemma. *)
From VRM Require Import Centring Massart.

(** Smoothing is averaging, so it brings two losses no further apart. *)
Lemma vicinal_cover_covers {Z : space} (p : problem Z) radius s centres : measurable_problem p ->
  vicinal_cover p radius s centres -> covers (phi p) radius s centres.
Proof.
  intros Hp Cover f. destruct (Cover f) as (h & Member & Close). exists h. split; [exact Member |].
  revert Close. apply Rle_trans, average_le. intros z _.
  pose proof (vicinity_probability p Hp z) as HV.
  assert (Apart : forall f h,
    phi p f z - phi p h z <= vicinity p z (fun v => Rabs (loss p f v - loss p h v))).
  { intros f' h'. unfold phi. rewrite <- (mean_minus _ HV) by measurable.
    apply (mean_le _ HV); [measurable | measurable | intro; apply Rle_abs]. }
  apply Rabs_range. split; [| apply Apart].
  rewrite (mean_ext _ _ _ (fun v => Rabs_minus_sym _ _)). pose proof (Apart h f). lra.
Qed.

Section Covering.
  Context {Z : space} (p : problem Z) (N : nat) (delta : R).
  Hypotheses (Hp : regular_problem p) (HN : (0 < N)%nat) (Hdelta : 0 < delta < 1).
  Let P := truth p.
  Let H := centre p (phi p).
  Let HP : probability P := truth_probability p (proj1 Hp).
  Let Regular : regular_class P H (B p / 2) := smoothed_is_regular p Hp.
  Let Centred := class_is_centred _ _ _ Regular.
  Let Hdeviation := total_deviation_statistic _ _ _ Regular N.
  Let Hcorrelation := mean_correlation_statistic _ _ _ Regular N.

  Lemma correlation_by_cover radius C s centres :
    length s = N -> vicinal_cover p radius s centres -> size centres <= C ->
    mean_correlation H N s <= INR N * (radius + B p / 2 * sqrt (2 * ln C / INR N)).
  Proof.
    intros Length Cover. apply (massart H _ Centred N s radius C centres HN Length).
    exact (covers_centre p _ _ _ _ (vicinal_cover_covers p _ _ _ (proj1 Hp) Cover)).
  Qed.

  Lemma near_its_mean F k : statistic N F -> 0 < k -> moves_by N F (k * B p) ->
    with_probability P N (1 - delta)
      (fun s => F s < sample P N F + INR N * (k * confidence p N delta)).
  Proof.
    intros HF Hk Moves. pose proof (lt_0_INR N HN) as Positive.
    eapply with_probability_weaken.
    - apply (mcdiarmid P HP N F (INR N * (k * B p)) delta HF); [| exact HN | | exact Hdelta].
      + now replace (_ / INR N) with (k * B p) by (field; lra).
      + exact (Rmult_lt_0_compat _ _ Positive (Rmult_lt_0_compat _ _ Hk (B_positive p (proj1 Hp)))).
    - unfold confidence. cbv beta. intros. lra.
  Qed.

  (** Eq. H.2. *)
  Lemma deviation_by_expected_correlation : with_probability P N (1 - delta) (fun s =>
    total_deviation P H s <= 2 * sample P N (mean_correlation H N) + INR N * confidence p N delta).
  Proof.
    eapply with_probability_weaken.
    - apply (near_its_mean _ 1 Hdeviation Rlt_0_1). replace (1 * B p) with (2 * (B p / 2)) by field.
      exact (total_deviation_moves _ _ _ Regular N).
    - cbv beta. intros. pose proof (symmetrisation _ _ _ Regular N). lra.
  Qed.

  Lemma deviation_by_observed_correlation : with_probability P N (1 - delta) (fun s =>
    total_deviation P H s <= 2 * mean_correlation H N s + INR N * (3 * confidence p N delta)).
  Proof.
    eapply with_probability_weaken.
    - apply (near_its_mean (fun s => total_deviation P H s - 2 * mean_correlation H N s) 3);
        [measurable | lra |].
      intros before z z' after Length. pose proof (B_positive p (proj1 Hp)).
      pose proof (surplus_moves H _ Centred N _ (total_deviation_moves _ _ _ Regular N)
        before z z' after Length) as Moves.
      cbv beta in Moves. lra.
    - intros s _. rewrite (sample_minus P HP), (sample_scale P HP) by measurable.
      pose proof (symmetrisation _ _ _ Regular N). lra.
  Qed.
End Covering.

Theorem covering_bound_holds : covering_bound.
Proof.
  intros Z p N delta Hp HN Hdelta. pose proof (truth_probability p (proj1 Hp)) as HP.
  apply (with_probability_weaken _ _ _ _ _
    (deviation_by_expected_correlation p N delta Hp HN Hdelta)).
  intros s Length Small radius C Covered f. rewrite !Rplus_assoc.
  apply (gap_by_total_deviation p Hp N s _ HN Length).
  enough (sample (truth p) N (mean_correlation (centre p (phi p)) N)
    <= INR N * (radius + B p / 2 * sqrt (2 * ln C / INR N))) by lra.
  rewrite <- (sample_const _ HP N (INR N * _)).
  apply (sample_le _ HP N _ _ (mean_correlation_statistic _ _ _ (smoothed_is_regular p Hp) N));
    [measurable |].
  intros s' Length'. destruct (Covered s' Length') as (centres & Cover & Count).
  exact (correlation_by_cover p N Hp HN _ _ _ _ Length' Cover Count).
Qed.

Theorem observed_covering_bound_holds : observed_covering_bound.
Proof.
  intros Z p N delta Hp HN Hdelta.
  apply (with_probability_weaken _ _ _ _ _
    (deviation_by_observed_correlation p N delta Hp HN Hdelta)).
  intros s Length Small radius centres Cover f. rewrite !Rplus_assoc.
  apply (gap_by_total_deviation p Hp N s _ HN Length).
  pose proof (correlation_by_cover p N Hp HN _ _ _ _ Length Cover (Rle_refl _)). lra.
Qed.
