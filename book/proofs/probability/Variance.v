(** Second moments: the Cauchy-Schwarz inequality, and the variance of an average. *)
From VRM Require Export Probability.

Lemma cauchy_schwarz {A} (l : list A) f g :
  sum l (fun a => f a * g a) ^ 2 <= sum l (fun a => f a ^ 2) * sum l (fun a => g a ^ 2).
Proof.
  induction l as [| b l IH]; rewrite ?sum_nil, ?sum_cons; [lra |].
  assert (Cross : 2 * f b * g b * sum l (fun a => f a * g a)
    <= f b ^ 2 * sum l (fun a => g a ^ 2) + g b ^ 2 * sum l (fun a => f a ^ 2)).
  { rewrite <- !sum_scale, <- sum_plus. apply sum_le. intros a _.
    pose proof (pow2_ge_0 (f b * g a - g b * f a)). lra. }
  lra.
Qed.

Section Variance.
  Context {Z : space} (P : law Z) (HP : probability P).

  Lemma mean_shifted_square f c : bounded_measurable f ->
    P (fun z => (f z - c) ^ 2) = P (fun z => f z ^ 2) - 2 * c * P f + c ^ 2.
  Proof.
    intros Hf. rewrite (mean_ext P _ (fun z => f z ^ 2 - 2 * c * f z + c ^ 2)) by (intro; ring).
    rewrite (mean_plus P HP), (mean_minus P HP), (mean_scale P HP), (mean_const P HP) by measurable.
    reflexivity.
  Qed.

  Lemma square_of_mean f : bounded_measurable f -> P f ^ 2 <= P (fun z => f z ^ 2).
  Proof.
    intros Hf. assert (Nonneg : 0 <= P (fun z => (f z - P f) ^ 2)).
    { apply (mean_nonneg P HP); [measurable | intro; apply pow2_ge_0]. }
    rewrite (mean_shifted_square f _ Hf) in Nonneg. lra.
  Qed.
End Variance.

Section Samples.
  Context {Z : space} (P : law Z) (HP : probability P).

  Lemma sample_shifted_square n F c : statistic n F ->
    sample P n (fun s => (F s - c) ^ 2)
    = sample P n (fun s => F s ^ 2) - 2 * c * sample P n F + c ^ 2.
  Proof.
    rewrite !sample_independent.
    exact (mean_shifted_square _ (independent_probability P n HP) _ c).
  Qed.

  Lemma square_of_sample_mean n F : statistic n F ->
    sample P n F ^ 2 <= sample P n (fun s => F s ^ 2).
  Proof.
    rewrite !sample_independent. exact (square_of_mean _ (independent_probability P n HP) _).
  Qed.

  Lemma centred_total_square n f : bounded_measurable f -> P f = 0 ->
    sample P n (fun s => sum s f ^ 2) = INR n * P (fun z => f z ^ 2).
  Proof.
    intros Hf Centred. induction n as [| n IH]; [cbn; ring |]. rewrite S_INR. cbn [sample].
    rewrite (mean_ext P _ (fun z => f z ^ 2 + INR n * P (fun z => f z ^ 2))).
    - rewrite (mean_plus P HP), (mean_const P HP) by measurable. ring.
    - intro z. rewrite (sample_ext P n _ (fun s => (sum s f - - f z) ^ 2))
        by (intros; rewrite sum_cons; ring).
      rewrite sample_shifted_square by measurable.
      rewrite IH, (sample_total P n f HP Hf), Centred. ring.
  Qed.

  Lemma variance_of_average n f : bounded_measurable f -> (0 < n)%nat ->
    sample P n (fun s => (average s f - P f) ^ 2) = (P (fun z => f z ^ 2) - P f ^ 2) / INR n.
  Proof.
    intros Hf Hn%lt_0_INR.
    rewrite (sample_ext P n _ (fun s => / INR n ^ 2 * sum s (fun z => f z - P f) ^ 2)).
    - rewrite (sample_scale P HP) by measurable. rewrite centred_total_square.
      + rewrite (mean_shifted_square P HP f _ Hf). field. lra.
      + measurable.
      + rewrite (mean_minus P HP), (mean_const P HP) by measurable. apply Rminus_diag_eq, eq_refl.
    - intros s <-. rewrite sum_minus, sum_const. unfold average, size. field. lra.
  Qed.
End Samples.
