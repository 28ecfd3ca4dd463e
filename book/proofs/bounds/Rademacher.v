(** R3: Chernoff's bound, first over the signs and then over the sample. *)
From VRM Require Export Centring.

Lemma signs_finite N m : finite (signs N m).
Proof. exact (sample_finite _ m (fair_signs_finite N)). Qed.

(** Averaging over m vectors is no worse than using one, by convexity. *)
Lemma exp_average {A} (l : list A) f : (0 < length l)%nat ->
  exp (average l f) <= average l (fun a => exp (f a)).
Proof.
  intros Positive%lt_0_INR.
  eapply Rle_trans; [| exact (average_le l _ _ (fun a _ => exp_above_tangent (average l f) (f a)))].
  right. unfold average at 2. rewrite sum_scale, sum_plus, sum_minus, !sum_const.
  set (e := exp _). unfold average, size. change (fun a => f a) with f. field. lra.
Qed.

Section OverTheSigns.
  Context {I W : Type} (H : I -> W -> R) (c : R) (Centred : centred_class H c).
  Context (N m : nat) (Hm : (0 < m)%nat).

  Definition observed_correlation vectors s := average vectors (fun signs => correlation H signs s).

  Lemma observed_correlation_mgf t s :
    signs N m (fun vectors => exp (t * observed_correlation vectors s))
    <= exp (t * mean_correlation H N s + INR N * (t ^ 2 * c ^ 2 / 2)).
  Proof.
    eapply Rle_trans; [| exact (signs_mgf t c N _ (correlation_flips H c Centred s))].
    rewrite <- (finite_sample_average _ (fair_signs_finite N) m _ Hm).
    apply (finite_sample_le _ (fair_signs_finite N)). intros vectors Length.
    eapply Rle_trans; [right | apply exp_average; lia].
    unfold observed_correlation, average. rewrite sum_scale. f_equal. lra.
  Qed.

  Lemma chance_over_signs t x s : 0 < t ->
    1 - exp (t * (x - 2 * mean_correlation H N s) + 2 * INR N * t ^ 2 * c ^ 2)
    <= chance (signs N m) (fun vectors => x <= 2 * observed_correlation vectors s).
  Proof.
    intros Ht. pose proof (signs_finite N m) as Finite.
    apply Rle_trans with (signs N m (fun vectors =>
      1 - exp (t * x) * exp (-2 * t * observed_correlation vectors s))).
    - rewrite (finite_minus _ Finite), (finite_const _ Finite), (finite_scale _ Finite).
      apply Rplus_le_compat_l, Ropp_le_contravar. eapply Rle_trans.
      + exact (Rmult_le_compat_l _ _ _ (exp_nonneg _) (observed_correlation_mgf _ s)).
      + rewrite <- exp_plus. apply exp_le. lra.
    - apply (finite_le _ Finite). intro vectors. rewrite <- exp_plus.
      set (r := observed_correlation vectors s).
      pose proof (exp_pos (t * x + -2 * t * r)). pose proof (exp_ineq1_le (t * x + -2 * t * r)).
      by_cases (x <= 2 * r); nra.
  Qed.
End OverTheSigns.

(** G is any function of the sample whose mean is bounded as symmetrisation bounds it. The signs
    and the sample each have the variance term (2B)^2: together, less than the book's (3B)^2. *)
Section OverTheSample.
  Context {I : Type} {W : space} (Q : law W) (HQ : probability Q).
  Context (H : I -> W -> R) (width : R) (Centred : centred_class H (width / 2)).
  Context (N m : nat) (G : list W -> R) (delta : R).
  Hypotheses (HN : (0 < N)%nat) (Hm : (0 < m)%nat) (Hdelta : 0 < delta < 1).
  Hypotheses (HG : statistic N G) (Hcorrelation : statistic N (mean_correlation H N)).
  Hypothesis Moves : moves_by N G (2 * (width / 2)).
  Hypothesis Mean : sample Q N G <= 2 * sample Q N (mean_correlation H N).
  Let Hwidth : 0 < width.
  Proof. pose proof (half_width_positive H _ Centred). lra. Qed.

  Lemma surplus_mgf t : 0 < t ->
    sample Q N (fun s => exp (t * (G s - 2 * mean_correlation H N s)))
    <= exp (INR N * t ^ 2 * width ^ 2 / 2).
  Proof.
    intros Ht. eapply Rle_trans.
    - apply (mcdiarmid_mgf Q HQ (4 * (width / 2)) t N);
        [lra | measurable | exact (surplus_moves H _ Centred N G Moves)].
    - rewrite (sample_minus Q HQ), (sample_scale Q HQ) by measurable. apply exp_le.
      pose proof (Rmult_le_compat_l t _ _ (Rlt_le _ _ Ht) Mean). lra.
  Qed.

  Theorem below_observed_correlation :
    mean_at_least Q N (1 - delta) (fun s => chance (signs N m) (fun vectors =>
      G s - INR N * (3 * (width * sqrt (ln (1 / delta) / (2 * INR N))))
      <= 2 * observed_correlation H vectors s)).
  Proof.
    set (x := sqrt _). pose proof (lt_0_INR N HN) as Positive.
    assert (Log : ln (1 / delta) = - ln delta) by (unfold Rdiv; rewrite Rmult_1_l, ln_Rinv; lra).
    assert (ln delta < 0) by (rewrite <- ln_1; apply ln_increasing; lra).
    assert (Inside : 0 < ln (1 / delta) / (2 * INR N)) by (apply Rdiv_lt_0_compat; lra).
    assert (Square : ln delta = - 2 * INR N * x ^ 2).
    { unfold x. rewrite pow2_sqrt, Log by lra. field. lra. }
    assert (Rate : 0 < x / width) by exact (Rdiv_lt_0_compat _ _ (sqrt_lt_R0 _ Inside) Hwidth).
    exists (fun s => 1 - exp (- 5 / 2 * INR N * x ^ 2)
      * exp (x / width * (G s - 2 * mean_correlation H N s))).
    split; [measurable |]. split.
    - rewrite (sample_minus Q HQ), (sample_const Q HQ), (sample_scale Q HQ) by measurable.
      apply Rplus_le_compat_l, Ropp_le_contravar.
      eapply Rle_trans; [exact (Rmult_le_compat_l _ _ _ (exp_nonneg _) (surplus_mgf _ Rate)) |].
      rewrite <- exp_plus, <- (exp_ln delta), Square by lra. right. f_equal. field. lra.
    - intros s _.
      eapply Rle_trans; [right | exact (chance_over_signs H _ Centred N m Hm _ _ s Rate)].
      rewrite <- exp_plus. do 2 f_equal. field. lra.
  Qed.
End OverTheSample.

Lemma rademacher_by_correlation {Z W} (p : problem Z) (F : class p -> W -> R) c vectors s :
  centred_class (centre p F) c -> (0 < length s)%nat ->
  observed_correlation (centre p F) vectors s = size s * rademacher p F vectors s.
Proof.
  intros Centred Positive%lt_0_INR. unfold rademacher, observed_correlation, average, Rdiv at 1 2.
  rewrite <- Rmult_assoc, <- sum_scale. f_equal. apply sum_ext. intros signs _.
  rewrite (sup_ext _ (fun f => / size s * dot signs s (centre p F f) + 0))
    by (intro; unfold centre; lra).
  rewrite (sup_affine _ _ _ (has_member _ c Centred) (dot_bounded_above _ c Centred signs s)).
  - unfold correlation, size. field. lra.
  - exact (Rinv_0_lt_compat _ Positive).
Qed.

Theorem rademacher_bound_holds : rademacher_bound.
Proof.
  intros Z p N m delta Hp HN Hm Hdelta. pose proof (smoothed_is_regular p Hp) as Regular.
  pose proof (class_is_centred _ _ _ Regular) as Centred.
  apply (mean_at_least_weaken _ _ _ _ _ _
    (below_observed_correlation _ (truth_probability p (proj1 Hp)) _ _ Centred N m _ delta
      HN Hm Hdelta (total_deviation_statistic _ _ _ Regular N)
      (mean_correlation_statistic _ _ _ Regular N) (total_deviation_moves _ _ _ Regular N)
      (symmetrisation _ _ _ Regular N)) (Rle_refl _)).
  intros s Length. apply (finite_le _ (signs_finite N m)). intro vectors. apply indicator_le.
  rewrite (rademacher_by_correlation p _ _ vectors s Centred) by lia. unfold size. rewrite Length.
  intros Small. rewrite Rplus_assoc. apply (gap_by_total_deviation p Hp N s _ HN Length).
  unfold confidence. lra.
Qed.
