(** Hoeffding's lemma, McDiarmid's inequality and Hoeffding's inequality. *)
From VRM Require Export Probability.

(** Changing one point of a sample of size n moves F by at most c. *)
Definition moves_by {Z} n (F : list Z -> R) c :=
  forall before z z' after, length (before ++ z :: after) = n ->
    F (before ++ z :: after) - F (before ++ z' :: after) <= c.

Lemma average_moves {Z} n (f : Z -> R) a b :
  (forall z, a <= f z <= b) -> moves_by n (fun s => average s f) ((b - a) / INR n).
Proof.
  intros Range before z z' after Length.
  assert (Length' : length (before ++ z' :: after) = n) by now rewrite app_length in *.
  assert (0 < / INR n).
  { apply Rinv_0_lt_compat, lt_0_INR. rewrite app_length in Length. simpl in Length. lia. }
  unfold average, size. rewrite Length, Length', !sum_app, !sum_cons.
  pose proof (Range z). pose proof (Range z'). nra.
Qed.

Section Concentration.
  Context {Z : space} (P : law Z) (HP : probability P).

  Theorem hoeffding_lemma f a b t : bounded_measurable f -> a < b -> (forall z, a <= f z <= b) ->
    P (fun z => exp (t * f z)) <= exp (t * P f + t ^ 2 * (b - a) ^ 2 / 8).
  Proof.
    intros Hf Hab Range. apply Rle_trans with (P (fun z => chord a b t (f z))).
    - apply (mean_le P HP); [measurable | unfold chord; measurable |].
      intro. now apply exp_below_chord.
    - unfold chord.
      rewrite (mean_plus P HP), (mean_scale P HP), (mean_minus P HP), !(mean_const P HP)
        by measurable.
      now apply chord_bound, mean_range.
  Qed.

  (** Reveal the first point, and apply Hoeffding's lemma to the mean over the rest. *)
  Lemma mcdiarmid_mgf c t n : 0 < c -> forall F, statistic n F -> moves_by n F c ->
    sample P n (fun s => exp (t * F s)) <= exp (t * sample P n F + INR n * (t ^ 2 * c ^ 2 / 8)).
  Proof.
    intros Hc. induction n; intros F HF Moves; [simpl; apply exp_le; lra |].
    rewrite S_INR. cbn [sample]. set (k := t ^ 2 * c ^ 2 / 8) in *.
    set (given z := sample P n (fun s => F (z :: s))).
    assert (Hgiven : bounded_measurable given) by (unfold given; measurable).
    assert (Close : forall z' z, given z <= given z' + c).
    { intros. unfold given. rewrite <- (sample_const P HP n c), <- (sample_plus P HP) by measurable.
      apply (sample_le P HP); try measurable. intros s <-.
      specialize (Moves [] z z' s eq_refl). simpl in Moves. lra. }
    apply Rle_trans with (P (fun z => exp (INR n * k) * exp (t * given z))).
    { apply (mean_le P HP); try measurable. intro z. rewrite <- exp_plus, Rplus_comm.
      apply (IHn (fun s => F (z :: s))); [measurable |].
      intros before y y' after <-. now apply (Moves (z :: before)). }
    rewrite (mean_scale P HP) by measurable. eapply Rle_trans.
    - apply Rmult_le_compat_l; [apply exp_nonneg |].
      apply (hoeffding_lemma given (sup given - c) (sup given) t Hgiven); [lra |].
      intro z. pose proof (sup_spec given _ z (Close z)). lra.
    - rewrite <- exp_plus. apply exp_le. right. unfold k. field.
  Qed.

  Theorem mcdiarmid n F c delta : statistic n F -> moves_by n F (c / INR n) ->
    (0 < n)%nat -> 0 < c -> 0 < delta < 1 ->
    with_probability P n (1 - delta)
      (fun s => F s < sample P n F + c * sqrt (ln (1 / delta) / (2 * INR n))).
  Proof.
    intros HF Moves Hn%lt_0_INR Hc Hdelta. set (root := sqrt _).
    assert (Log : ln (1 / delta) = - ln delta) by (unfold Rdiv; rewrite Rmult_1_l, ln_Rinv; lra).
    assert (ln delta < 0) by (rewrite <- ln_1; apply ln_increasing; lra).
    assert (Inside : 0 < ln (1 / delta) / (2 * INR n)) by (apply Rdiv_lt_0_compat; lra).
    assert (0 < root) by now apply sqrt_lt_R0.
    assert (Square : ln delta = - 2 * INR n * root ^ 2).
    { unfold root. rewrite pow2_sqrt, Log by lra. field. lra. }
    apply (chernoff P HP n F (4 * INR n * root / c)); [exact HF | apply Rdiv_lt_0_compat; nra |].
    eapply Rle_trans; [apply (mcdiarmid_mgf (c / INR n)); auto using Rdiv_lt_0_compat |].
    rewrite <- (exp_ln delta), <- exp_plus, Square by lra. apply exp_le. right. field. lra.
  Qed.

  Theorem hoeffding n f a b delta : bounded_measurable f -> a < b -> (forall z, a <= f z <= b) ->
    (0 < n)%nat -> 0 < delta < 1 ->
    with_probability P n (1 - delta)
      (fun s => average s f < P f + (b - a) * sqrt (ln (1 / delta) / (2 * INR n))).
  Proof.
    intros Hf Hab Range Hn Hdelta. rewrite <- (sample_average P n f HP Hf Hn).
    apply (mcdiarmid n (fun s => average s f)); auto using average_moves; [measurable | lra].
  Qed.
End Concentration.
