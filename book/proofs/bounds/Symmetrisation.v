(** Symmetrisation, under any convex increasing function. *)
From VRM Require Export Combinations.

(** n times the book's G'. *)
Definition total_deviation {Z I} (P : law Z) (H : I -> Z -> R) s :=
  sup (fun f => sum s (fun z => P (H f) - H f z)).

(** Psi lies above a rising line through each point of its graph. *)
Definition convex_increasing (Psi : R -> R) :=
  continuity Psi /\
  forall m, exists slope, 0 <= slope /\ forall x, Psi m + slope * (x - m) <= Psi x.

Lemma identity_convex_increasing : convex_increasing (fun x => x).
Proof. split; [reg |]. intro m. exists 1. split; intros; lra. Qed.

Lemma exp_convex_increasing t : 0 < t -> convex_increasing (fun x => exp (t * x)).
Proof.
  intros Ht. split; [reg |]. intro m. exists (exp (t * m) * t).
  split; [pose proof (exp_pos (t * m)); nra |].
  intro x. pose proof (exp_above_tangent (t * m) (t * x)). lra.
Qed.

#[local] Hint Extern 1 (bounded_measurable _) =>
  lazymatch goal with
    Convex : convex_increasing ?Psi |- bounded_measurable (fun w => ?Psi (@?f w)) =>
    refine (bounded_continuous Psi f (proj1 Convex) _); measurable
  end : measurable.

Section Convex.
  Context (Psi : R -> R) (Convex : convex_increasing Psi).

  Lemma below_midpoint m x y : m <= / 2 * (x + y) -> Psi m <= / 2 * (Psi x + Psi y).
  Proof.
    intros Le. destruct (proj2 Convex m) as (slope & Rising & Above).
    pose proof (Above x). pose proof (Above y). nra.
  Qed.

  Lemma jensen {Z : space} (P : law Z) f : probability P -> bounded_measurable f ->
    Psi (P f) <= P (fun z => Psi (f z)).
  Proof.
    intros HP Hf. destruct (proj2 Convex (P f)) as (slope & _ & Above).
    apply Rle_trans with (P (fun z => Psi (P f) + slope * (f z - P f))).
    - rewrite (mean_plus P HP), (mean_scale P HP), (mean_minus P HP), !(mean_const P HP)
        by measurable. lra.
    - apply (mean_le P HP); [measurable | measurable | intro; apply Above].
  Qed.
End Convex.

(** The first point may be drawn last, after the other points and their signs. *)
Lemma first_point_last {Z : space} (P : law Z) n (F : Z -> list Z -> list R -> R) :
  probability P ->
  (forall signs (W : space) (z : W -> Z) s, measurable_map z -> random_list n s ->
    bounded_measurable (fun w => F (z w) (s w) signs)) ->
  P (fun z => sample P n (fun s => fair_signs n (F z s)))
  = sample P n (fun s => fair_signs n (fun signs => P (fun z => F z s signs))).
Proof.
  intros HP HF. rewrite <- (sample_fubini P HP n P (fun s z => fair_signs n (F z s)) HP).
  - apply sample_ext. intros s Length. apply (finite_fubini _ (fair_signs_finite n) P _ HP).
    intro signs. apply (HF signs Z (fun z => z) (fun _ => s)); measurable.
  - apply (bounded_finite_mean _ (fair_signs_finite n)). intro signs.
    apply HF; [exact (map_snd _ map_identity) | measurable].
Qed.

Section Symmetrisation.
  Context {Z : space} {I : Type} (P : law Z) (H : I -> Z -> R) (c : R).
  Hypothesis Regular : regular_class P H c.
  Let HP := law_is_probability P H c Regular.
  Let Centred := class_is_centred P H c Regular.
  Let HI := has_member H c Centred.
  Let HH := members_measurable P H c Regular.

  Lemma total_deviation_statistic n : statistic n (total_deviation P H).
  Proof. unfold total_deviation. measurable. Qed.

  Lemma mean_correlation_statistic n : statistic n (mean_correlation H n).
  Proof. unfold mean_correlation, correlation. measurable. Qed.

  Lemma deviations_bounded_above s : bounded_above (fun f => sum s (fun z => P (H f) - H f z)).
  Proof.
    exact (combination_bounded_above P H c Regular _ (some_point Z)
      (combination_deviations P H _ _ (random_const s _ eq_refl))).
  Qed.

  Lemma total_deviation_moves n : moves_by n (total_deviation P H) (2 * c).
  Proof.
    intros before z z' after _. set (s' := before ++ z' :: after).
    enough (total_deviation P H (before ++ z :: after) <= total_deviation P H s' + 2 * c) by lra.
    apply (sup_le_sup _ _ _ HI (deviations_bounded_above s')). intro f. unfold s'.
    rewrite !sum_app, !sum_cons.
    pose proof (centred_range H c Centred f z). pose proof (centred_range H c Centred f z'). lra.
  Qed.

  Section UnderPsi.
    Context (Psi : R -> R) (Convex : convex_increasing Psi).

    (** P h - h z is the midpoint of 2 P h and - 2 h z, so no ghost sample is needed. *)
    Lemma symmetrise_one_point g : fixed_combination P H g ->
      let signed e z := sup (fun f => g f + 2 * (e * H f z)) in
      P (fun z => Psi (sup (fun f => g f + (P (H f) - H f z))))
      <= P (fun z => / 2 * (Psi (signed 1 z) + Psi (signed (-1) z))).
    Proof.
      intros Fixed signed.
      assert (Hsigned : forall e, bounded_measurable (signed e)) by (unfold signed; measurable).
      assert (Below : forall e f z, g f + 2 * (e * H f z) <= signed e z).
      { intros e f z. apply (le_sup (fun f => g f + 2 * (e * H f z))).
        apply (combination_bounded_above P H c Regular (fun z f => g f + 2 * (e * H f z))).
        combination. }
      assert (Mean : forall f, g f + 2 * P (H f) <= P (signed 1)).
      { intro f. apply Rle_trans with (P (fun z => g f + 2 * (1 * H f z))).
        - rewrite (mean_plus P HP), !(mean_scale P HP), (mean_const P HP) by measurable. lra.
        - apply (mean_le P HP); [measurable | measurable | apply Below]. }
      apply Rle_trans with (P (fun z => / 2 * (Psi (P (signed 1)) + Psi (signed (-1) z)))).
      - apply (mean_le P HP); [measurable | measurable |]. intro z.
        apply (below_midpoint Psi Convex), (sup_le _ _ HI). intro f.
        pose proof (Mean f). pose proof (Below (-1) f z). lra.
      - rewrite !(mean_scale P HP), !(mean_plus P HP), (mean_const P HP) by measurable.
        pose proof (jensen Psi Convex P _ HP (Hsigned 1)). lra.
    Qed.

    (** One point at a time. The offset g holds the points that the induction has passed. *)
    Lemma symmetrise_with_offset n : forall g, fixed_combination P H g ->
      sample P n (fun s => Psi (sup (fun f => g f + sum s (fun z => P (H f) - H f z))))
      <= sample P n (fun s => fair_signs n (fun signs =>
           Psi (sup (fun f => g f + 2 * dot signs s (H f))))).
    Proof.
      induction n as [| n IH]; intros g Fixed.
      { right. cbn. f_equal. apply sup_ext. intro. ring. }
      cbn [sample].
      apply Rle_trans with (P (fun z => sample P n (fun s => fair_signs n (fun signs =>
        Psi (sup (fun f => g f + 2 * dot signs s (H f) + (P (H f) - H f z))))))).
      { apply (mean_le P HP); [measurable | measurable |]. intro z.
        assert (Fixed' : fixed_combination P H (fun f => g f + (P (H f) - H f z))).
        { intro W. combination. }
        eapply Rle_trans; [| eapply Rle_trans; [exact (IH _ Fixed') |]]; right.
        - apply mean_ext. intro s. f_equal. apply sup_ext. intro f. rewrite sum_cons. ring.
        - apply mean_ext. intro s. apply mean_ext. intro signs. f_equal.
          apply sup_ext. intro f. ring. }
      apply Rle_trans with (P (fun z => sample P n (fun s => fair_signs n (fun signs =>
        / 2 * (Psi (sup (fun f => g f + 2 * dot signs s (H f) + 2 * (1 * H f z)))
             + Psi (sup (fun f => g f + 2 * dot signs s (H f) + 2 * (-1 * H f z)))))))).
      - rewrite !(first_point_last P n _ HP) by measurable.
        apply (sample_le P HP); [measurable | measurable |]. intros s Length.
        apply fair_signs_le. intros signs _.
        apply (symmetrise_one_point (fun f => g f + 2 * dot signs s (H f))). intro W. combination.
      - right. apply mean_ext. intro z. apply mean_ext. intro s. rewrite fair_signs_step.
        apply mean_ext. intro signs. f_equal.
        f_equal; f_equal; apply sup_ext; intro f; rewrite dot_cons; ring.
    Qed.

    Theorem convex_symmetrisation n :
      sample P n (fun s => Psi (total_deviation P H s))
      <= sample P n (fun s => fair_signs n (fun signs => Psi (2 * correlation H signs s))).
    Proof.
      pose proof (symmetrise_with_offset n _ (fun W => combination_zero P H)) as Le.
      eapply Rle_trans; [| eapply Rle_trans; [exact Le |]]; right; apply mean_ext; intro s.
      - f_equal. apply sup_ext. intro. ring.
      - apply mean_ext. intro signs. f_equal. rewrite <- (Rplus_0_r (2 * _)). unfold correlation.
        rewrite <- (sup_affine _ 2 0 HI (dot_bounded_above H c Centred signs s)) by lra.
        apply sup_ext. intro. ring.
    Qed.
  End UnderPsi.

  Theorem symmetrisation n :
    sample P n (total_deviation P H) <= 2 * sample P n (mean_correlation H n).
  Proof.
    eapply Rle_trans; [exact (convex_symmetrisation _ identity_convex_increasing n) | right].
    rewrite <- (sample_scale P HP n 2 _ (mean_correlation_statistic n)).
    apply mean_ext. intro s. apply (finite_scale _ (fair_signs_finite n)).
  Qed.
End Symmetrisation.
