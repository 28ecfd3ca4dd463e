(** R3 on one draw from each vicinity, by the book's eq. H.3. *)
From VRM Require Import Rademacher.

(** ** Samples of rows *)

Lemma random_tuple {X : space} n : random_list n (@to_list X n).
Proof. exact (random_to_list n _ map_identity). Qed.

Lemma random_map {W X Y : space} (g : X -> Y) n (s : W -> list X) :
  measurable_map g -> random_list n s -> random_list n (fun w => map g (s w)).
Proof.
  intros Hg Hs. pattern n, s. revert n s Hs. apply random_list_rect; [exact random_nil |].
  intros n z s Hz _ IH. exact (random_cons n _ _ (map_after g z Hg Hz) IH).
Qed.

Lemma random_combine {W X Y : space} n (s : W -> list X) : random_list n s ->
  forall t : W -> list Y, random_list n t ->
  @random_list W (pairs X Y) n (fun w => combine (s w) (t w)).
Proof.
  intros Hs. pattern n, s. revert n s Hs. apply random_list_rect; [intros; exact random_nil |].
  intros n z s Hz _ IH t (g & Hg & ->%functional_extensionality).
  exact (random_cons n _ _ (map_pair z _ Hz (map_fst g Hg))
    (IH _ (random_to_list n _ (map_snd g Hg)))).
Qed.

Section Rows.
  Context {Z E : space} (P : law Z) (noise : law E).
  Hypotheses (HP : probability P) (Hnoise : probability noise).

  Lemma first_column n :
    forall F, sample (joint P noise) n (fun rows => F (map fst rows)) = sample P n F.
  Proof.
    induction n as [| n IH]; intro F; [reflexivity |]. apply (mean_ext P). intro z.
    exact (eq_trans (mean_const noise Hnoise _) (IH (fun s => F (z :: s)))).
  Qed.

  Lemma column_by_column n : forall F : list (pairs Z E) -> R, statistic n F ->
    sample (joint P noise) n F
    = sample P n (fun s => sample noise n (fun es => F (combine s es))).
  Proof.
    induction n as [| n IH]; intros F HF; [reflexivity |]. apply (mean_ext P). intro z.
    cbn [sample combine]. rewrite (sample_fubini P HP n noise _ Hnoise).
    - apply (mean_ext noise). intro e. apply (IH (fun rows => F ((z, e) :: rows))).
      apply (bounded_statistic (S n) F _ HF), (@random_cons _ (pairs Z E));
        [measurable | apply random_tuple].
    - apply (bounded_sample_mean noise n _ Hnoise), (bounded_statistic (S n) F _ HF).
      apply (@random_cons _ (pairs Z E)); [measurable | apply random_combine; measurable].
  Qed.

  Lemma mean_dot (f : pairs Z E -> R) s : bounded_measurable f -> forall weights,
    sample noise (length s) (fun es => dot weights (combine s es) f)
    = dot weights s (fun z => noise (fun e => f (z, e))).
  Proof.
    intros Hf. induction s as [| z s IH]; intros [| a weights]; try reflexivity.
    { exact (sample_const noise Hnoise _ 0). }
    assert (Rest : statistic (length s) (fun es => dot weights (combine s es) f)).
    { apply (bounded_dot (length s) _ f Hf), random_combine;
        [measurable | apply random_tuple]. }
    cbn [length sample combine]. rewrite dot_cons, <- IH.
    rewrite (mean_ext noise _ (fun e =>
      a * f (z, e) + sample noise (length s) (fun es => dot weights (combine s es) f))).
    - now rewrite (mean_plus _ Hnoise), (mean_scale _ Hnoise), (mean_const _ Hnoise) by measurable.
    - intro e. rewrite <- (sample_const _ Hnoise (length s) (a * f (z, e))).
      exact (sample_plus _ Hnoise _ (fun _ => a * f (z, e)) _ (bounded_const _) Rest).
  Qed.
End Rows.

(** ** The bound *)

Section Draws.
  Context {Z E : space} (p : problem Z) (noise : law E) (move : pairs Z E -> Z) (N : nat).
  Hypotheses (Hp : regular_problem p) (Suprema : measurable_suprema (truth p) (loss p)).
  Hypothesis Drawn : drawn_by p noise move.
  Let P := truth p.
  Let smoothed := centre p (phi p).
  Let HP : probability P := truth_probability p (proj1 Hp).
  Let Hnoise : probability noise := proj1 Drawn.
  Let Hmove : measurable_map move := proj1 (proj2 Drawn).
  Let Regular : regular_class P smoothed (B p / 2) := smoothed_is_regular p Hp.

  Definition drawn_loss f row := loss p f (move row).
  Let drawn := centre p drawn_loss.

  Lemma drawn_is_centred : centred_class drawn (B p / 2).
  Proof. apply (centre_is_centred p (proj1 Hp)). intros. apply (loss_range p (proj1 Hp)). Qed.

  Lemma rademacher_of_draws vectors rows :
    rademacher p (loss p) vectors (map move rows) = rademacher p drawn_loss vectors rows.
  Proof.
    unfold rademacher, size. rewrite map_length. f_equal. extensionality signs.
    apply sup_ext. intro f. now rewrite dot_map.
  Qed.

  Lemma drawn_correlation_statistic signs : statistic N (correlation drawn signs).
  Proof.
    pose proof (proj1 Hp) as Measurable. pose proof (centre_is_regular p Measurable _
      (loss_measurable p Measurable) (loss_range p Measurable) Suprema) as Losses.
    apply (statistic_ext N (fun rows => correlation (centre p (loss p)) signs (map move rows))).
    - intros rows _. apply sup_ext. intro f. now rewrite dot_map.
    - apply (bounded_sup _ _ _ Losses), (combination_dot _ _ N), (random_map move N _ Hmove).
      apply random_tuple.
  Qed.

  Lemma drawn_measurable f : bounded_measurable (drawn f).
  Proof. pose proof (proj1 Hp) as Measurable. unfold drawn, centre, drawn_loss. measurable. Qed.

  Lemma mean_of_drawn f z : noise (fun e => drawn f (z, e)) = smoothed f z.
  Proof.
    pose proof (proj1 Hp) as Measurable. unfold drawn, smoothed, centre, drawn_loss, phi.
    rewrite (mean_minus _ Hnoise), (mean_const _ Hnoise) by measurable.
    now rewrite (proj2 (proj2 Drawn)).
  Qed.

  (** A supremum of means is at most the mean of the suprema. *)
  Lemma correlation_below_draws signs s : length s = N ->
    correlation smoothed signs s
    <= sample noise N (fun es => correlation drawn signs (combine s es)).
  Proof.
    intros Length. apply (sup_le _ _ (class_inhabited p (proj1 Hp))). intro f.
    assert (Rows : @random_list _ (pairs Z E) N (fun w : tuples E N => combine s (to_list N w))).
    { apply random_combine; [measurable | apply random_tuple]. }
    rewrite <- (functional_extensionality _ _ (mean_of_drawn f)).
    rewrite <- (mean_dot noise Hnoise _ s (drawn_measurable f)), Length.
    apply (sample_le _ Hnoise).
    - exact (bounded_dot N _ _ (drawn_measurable f) Rows signs).
    - exact (bounded_statistic N _ _ (drawn_correlation_statistic signs) Rows).
    - intros es _. exact (dot_le_correlation _ _ drawn_is_centred signs _ f).
  Qed.

  (** Eq. H.3, averaged over samples. *)
  Lemma draws_raise_the_mean :
    sample P N (mean_correlation smoothed N)
    <= sample (joint P noise) N (mean_correlation drawn N).
  Proof.
    pose proof (proj1 (product_measure P noise HP Hnoise)) as Hrow.
    assert (Hsmoothed : forall signs, statistic N (correlation smoothed signs)).
    { unfold correlation. measurable. }
    unfold mean_correlation.
    rewrite (finite_sample_fubini _ (fair_signs_finite N) P N
      (fun s signs => correlation smoothed signs s) HP Hsmoothed).
    rewrite (finite_sample_fubini _ (fair_signs_finite N) _ N
      (fun rows signs => correlation drawn signs rows) Hrow drawn_correlation_statistic).
    apply fair_signs_le. intros signs _.
    pose proof (drawn_correlation_statistic signs) as Hdrawn.
    eapply Rle_trans; [| right; symmetry; exact (column_by_column P noise HP Hnoise N _ Hdrawn)].
    apply (sample_le P HP); [exact (Hsmoothed signs) | | exact (correlation_below_draws signs)].
    apply (bounded_sample_mean noise N _ Hnoise).
    apply (bounded_statistic N _ _ Hdrawn), random_combine; measurable.
  Qed.

  Lemma deviation_below_draws m delta : (0 < N)%nat -> (0 < m)%nat -> 0 < delta < 1 ->
    mean_at_least (joint P noise) N (1 - delta) (fun rows => chance (signs N m) (fun vectors =>
      total_deviation P smoothed (map fst rows) - INR N * (3 * confidence p N delta)
      <= 2 * observed_correlation drawn vectors rows)).
  Proof.
    intros HN Hm Hdelta.
    apply (below_observed_correlation _ (proj1 (product_measure P noise HP Hnoise)) drawn _
      drawn_is_centred N m (fun rows => total_deviation P smoothed (map fst rows)) _ HN Hm Hdelta).
    - apply (bounded_statistic N _ _ (total_deviation_statistic _ _ _ Regular N)).
      apply (@random_map _ (pairs Z E) Z fst N _ (map_fst _ map_identity)), random_tuple.
    - apply (bounded_finite_mean _ (fair_signs_finite N)). exact drawn_correlation_statistic.
    - intros before row row' after Length. rewrite !map_app.
      apply (total_deviation_moves _ _ _ Regular N).
      rewrite <- Length, <- (map_length fst (before ++ _)), map_app. reflexivity.
    - rewrite (first_column P noise Hnoise).
      pose proof (symmetrisation _ _ _ Regular N). pose proof draws_raise_the_mean. lra.
  Qed.
End Draws.

Theorem rademacher_bound_on_draws_holds : rademacher_bound_on_draws.
Proof.
  intros Z E p noise move N m delta Hp Suprema Drawn HN Hm Hdelta.
  apply (mean_at_least_weaken _ _ _ _ _ _
    (deviation_below_draws p noise move N Hp Suprema Drawn m delta HN Hm Hdelta) (Rle_refl _)).
  intros rows Length. apply (finite_le _ (signs_finite N m)). intro vectors. apply indicator_le.
  rewrite (rademacher_by_correlation p _ _ vectors rows (drawn_is_centred p move Hp)) by lia.
  rewrite rademacher_of_draws. unfold size. rewrite Length. intros Small. rewrite Rplus_assoc.
  apply (gap_by_total_deviation p Hp N _ _ HN); [now rewrite map_length | lra].
Qed.
