(** Massart's lemma, for a class that is covered by M centres. *)
From VRM Require Export Correlation.

Lemma best_rate x A K : 0 <= A -> 0 < K ->
  (forall t, 0 < t -> t * x <= A + t ^ 2 * K) -> x <= sqrt (4 * A * K).
Proof.
  intros HA HK Bound.
  destruct (Rle_lt_dec x 0) as [Negative | Positive]; [pose proof (sqrt_pos (4 * A * K)); lra |].
  rewrite <- (sqrt_pow2 x) by lra. apply sqrt_le_1_alt. set (t := x / (2 * K)).
  specialize (Bound t ltac:(apply Rdiv_lt_0_compat; lra)).
  replace x with (2 * K * t) in Bound |- * by (unfold t; field; lra). nra.
Qed.

Section Massart.
  Context {I Z : Type} (H : I -> Z -> R) (c : R) (Centred : centred_class H c).
  Context (n : nat) (s : list Z) (radius M : R) (centres : list I).
  Hypotheses (Hn : (0 < n)%nat) (Length : length s = n).
  Hypotheses (Cover : covers H radius s centres) (Count : size centres <= M).

  Lemma cover_count_positive : 1 <= M.
  Proof.
    destruct (has_member H c Centred) as [f]. destruct (Cover f) as (h & Member & _).
    pose proof (size_at_least_one h centres Member). lra.
  Qed.

  (** Move each member to its centre, and bound the largest exponential by the sum. *)
  Lemma correlation_by_centres t signs : 0 < t -> all_signs signs ->
    exp (t * correlation H signs s)
    <= exp (t * (INR n * radius)) * sum centres (fun h => exp (t * dot signs s (H h))).
  Proof.
    intros Ht Signs. set (total := _ * sum _ _).
    assert (Each : forall f, exp (t * dot signs s (H f)) <= total).
    { intro f. destruct (Cover f) as (h & Member & Close). eapply Rle_trans.
      2: { apply Rmult_le_compat_l; [apply exp_nonneg |].
           exact (term_le_sum centres _ h (fun _ => exp_nonneg _) Member). }
      cbv beta. rewrite <- exp_plus, <- Rmult_plus_distr_l.
      apply exp_le, Rmult_le_compat_l; [lra |].
      pose proof (dot_close (H f) (H h) s signs Signs). pose proof (lt_0_INR n Hn) as Positive.
      unfold average, size in Close. rewrite Length in Close.
      apply (Rmult_le_compat_l (INR n)) in Close; [| lra]. field_simplify in Close; lra. }
    assert (Positive : 0 < total).
    { destruct (has_member H c Centred) as [f]. exact (Rlt_le_trans _ _ _ (exp_pos _) (Each f)). }
    rewrite <- (exp_ln total Positive) in Each |- *. apply exp_le.
    assert (Undo : t * (ln total / t) = ln total) by (field; lra).
    enough (correlation H signs s <= ln total / t) by nra.
    apply (sup_le _ _ (has_member H c Centred)). intro f.
    pose proof (exp_le_inv _ _ (Each f)). nra.
  Qed.

  Lemma signed_sum_mgf t h :
    fair_signs n (fun signs => exp (t * dot signs s (H h))) <= exp (INR n * (t ^ 2 * c ^ 2 / 2)).
  Proof.
    destruct Centred as [_ Hc Range].
    eapply Rle_trans; [exact (signs_mgf t c n _ (dot_flips _ c s (Rlt_le _ _ Hc) (Range h))) |].
    rewrite <- Length, mean_signed_sum. apply exp_le. lra.
  Qed.

  Theorem massart_mgf t : 0 < t ->
    fair_signs n (fun signs => exp (t * correlation H signs s))
    <= exp (INR n * (t * radius + t ^ 2 * c ^ 2 / 2)) * M.
  Proof.
    intros Ht. pose proof (fair_signs_finite n) as Finite.
    eapply Rle_trans; [exact (fair_signs_le n _ _ (fun e => correlation_by_centres t e Ht)) |].
    rewrite (finite_scale _ Finite), (finite_sum _ Finite).
    replace (INR n * (_ + _)) with (t * (INR n * radius) + INR n * (t ^ 2 * c ^ 2 / 2)) by ring.
    rewrite exp_plus, Rmult_assoc. apply Rmult_le_compat_l; [apply exp_nonneg |].
    eapply Rle_trans; [exact (sum_le centres _ _ (fun h _ => signed_sum_mgf t h)) |].
    rewrite sum_const, Rmult_comm. exact (Rmult_le_compat_l _ _ _ (exp_nonneg _) Count).
  Qed.

  Theorem massart : mean_correlation H n s <= INR n * (radius + c * sqrt (2 * ln M / INR n)).
  Proof.
    pose proof (lt_0_INR n Hn) as Positive. pose proof (half_width_positive H c Centred) as Hc.
    pose proof cover_count_positive as HM.
    assert (Log : 0 <= ln M) by (apply exp_le_inv; rewrite exp_0, exp_ln; lra).
    assert (Scale : 0 < INR n * c) by nra.
    enough (Root : mean_correlation H n s - INR n * radius
      <= sqrt (4 * ln M * (INR n * c ^ 2 / 2))).
    { replace (4 * ln M * _) with ((INR n * c) ^ 2 * (2 * ln M / INR n)) in Root by (field; lra).
      rewrite sqrt_mult_alt, sqrt_pow2 in Root by nra. lra. }
    apply best_rate; [exact Log | nra |]. intros t Ht.
    pose proof (fair_signs_finite n) as Finite.
    pose proof (Rle_trans _ _ _ (finite_jensen _ Finite _) (massart_mgf t Ht)) as Mgf.
    rewrite (finite_scale _ Finite), <- (exp_ln M), <- exp_plus in Mgf by lra.
    apply exp_le_inv in Mgf. unfold mean_correlation. lra.
  Qed.
End Massart.
