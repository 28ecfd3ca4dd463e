(** R16: the capacity bound, in the four steps of the book's proof. *)
From VRM Require Import Concentration Labels.

Section Capacity.
  Context {Z X : space} (P : law Z) (label : Z -> nat) (k : nat).
  Context (Q : law X) (ratio : pairs Z X -> R) (kappa : R) (N : nat).
  Hypotheses (HP : probability P) (Hlabel : labelling k label) (HN : (0 < N)%nat).
  Hypotheses (HQ : probability Q) (Hratio : bounded_measurable ratio).
  Hypothesis ratio_nonneg : forall z v, 0 <= ratio (z, v).
  Hypothesis ratio_mean : forall z, Q (fun v => ratio (z, v)) = 1.
  Hypothesis ratio_square : forall z, Q (fun v => ratio (z, v) ^ 2) <= kappa.

  Definition smoothed_loss (g : X -> nat) z :=
    Q (fun v => ratio (z, v) * indicator (g v <> label z)).

  (** What the row z adds to the label y at v, after centring. *)
  Definition vote v y z := ratio (z, v) * centred k (label z) y.

  (** The book's vector c(v), over q(v). *)
  Definition excess s v y := average s (vote v y) - P (vote v y).

  (** No classifier deviates by more, and this needs no supremum over classifiers. *)
  Definition largest_deviation s := Q (fun v => largest k (excess s v)).

  Let label_range : forall z, (label z < k)%nat := proj1 Hlabel.

  Let k_positive : (0 < k)%nat.
  Proof. exact (Nat.lt_lt_0 _ _ (label_range (some_point Z))). Qed.

  Let share_range : 0 < 1 / INR k <= 1 := one_label_share k 0 k_positive.

  Let N_inverse : 0 < / INR N := Rinv_0_lt_compat _ (lt_0_INR N HN).

  (** ** Measurability *)

  Lemma bounded_vote {W : space} (v : W -> X) y (z : W -> Z) :
    measurable_map v -> measurable_map z -> bounded_measurable (fun w => vote (v w) y (z w)).
  Proof.
    intros Hv Hz. apply bounded_times.
    - exact (bounded_after ratio _ Hratio (map_pair z v Hz Hv)).
    - exact (bounded_minus _ _ (bounded_after _ z (proj2 Hlabel y) Hz) (bounded_const _)).
  Qed.

  Lemma vote_measurable v y : bounded_measurable (vote v y).
  Proof. exact (bounded_vote _ y _ (map_const v) map_identity). Qed.

  Lemma bounded_excess {W : space} (s : W -> list Z) (v : W -> X) y :
    random_list N s -> measurable_map v -> bounded_measurable (fun w => excess (s w) (v w) y).
  Proof.
    intros Hs Hv.
    pose proof (bounded_vote _ y _ (map_after v _ Hv (@map_fst _ W Z _ map_identity))
      (map_snd _ map_identity)) as Joint.
    apply bounded_minus.
    - exact (bounded_average N s (fun w => vote (v w) y) Hs Joint).
    - exact (bounded_mean P (fun w => vote (v w) y) HP Joint).
  Qed.

  (** [measurable], extended to the definitions above. *)
  Ltac capacity_step :=
    cbn beta;
    lazymatch goal with
    | |- bounded_measurable (vote _ _) => apply vote_measurable
    | |- bounded_measurable (fun w => vote (@?v w) ?y (@?z w)) => refine (bounded_vote v y z _ _)
    | |- bounded_measurable (fun w => excess (@?s w) (@?v w) ?y) =>
        refine (bounded_excess s v y _ _)
    | |- bounded_measurable (fun w => largest k (@?c w)) => refine (bounded_largest k c _); intro
    | |- _ => measurable_step
    end.
  Ltac measurable_here := solve [intros; unfold largest_deviation; repeat capacity_step].

  (** ** The deviation of a classifier *)

  Section Classifier.
    Context (g : X -> nat) (Hg : labelling k g).

    Lemma bounded_chosen_vote : bounded_measurable (fun x : pairs Z X =>
      vote (snd x) (g (snd x)) (fst x)).
    Proof.
      apply (bounded_selected k _ (fun (x : pairs Z X) y => vote (snd x) y (fst x))
        (labelling_after k g _ Hg (map_snd _ map_identity))).
      measurable_here.
    Qed.

    Let at_row z : bounded_measurable (fun v => vote v (g v) z).
    Proof. apply (bounded_selected k g (fun v y => vote v y z) Hg). measurable_here. Qed.

    Lemma smoothed_loss_by_votes z :
      smoothed_loss g z = 1 - 1 / INR k - Q (fun v => vote v (g v) z).
    Proof.
      unfold smoothed_loss.
      rewrite (mean_ext Q _ (fun v => (1 - 1 / INR k) * ratio (z, v) - vote v (g v) z)).
      - rewrite (mean_minus Q HQ), (mean_scale Q HQ), ratio_mean by measurable. ring.
      - intro v. unfold vote, centred.
        by_cases (g v <> label z); by_cases (label z = g v); lia || ring.
    Qed.

    Lemma deviation_by_excess s : length s = N ->
      P (smoothed_loss g) - average s (smoothed_loss g) = Q (fun v => excess s v (g v)).
    Proof.
      intros Length. pose proof bounded_chosen_vote as Joint.
      assert (Votes : bounded_measurable (fun z => Q (fun v => vote v (g v) z)))
        by exact (bounded_mean Q (fun z v => vote v (g v) z) HQ Joint).
      assert (Expected : bounded_measurable (fun v => P (vote v (g v)))).
      { apply (bounded_selected k g (fun v y => P (vote v y)) Hg). measurable_here. }
      rewrite (functional_extensionality _ _ smoothed_loss_by_votes). unfold excess.
      rewrite (mean_minus P HP), (mean_const P HP), (mean_minus Q HQ) by measurable.
      rewrite (fubini P HP Q (fun z v => vote v (g v) z) HQ Joint).
      rewrite (mean_average Q s (fun v => vote v (g v)) HQ at_row).
      rewrite <- (average_const s (1 - 1 / INR k)) at 1 by lia.
      unfold average. rewrite (sum_minus s (fun _ => 1 - 1 / INR k)).
      change (fun v => P (fun z => vote v (g v) z)) with (fun v => P (vote v (g v))). lra.
    Qed.

    Lemma deviation_le_largest s : length s = N ->
      P (smoothed_loss g) - average s (smoothed_loss g) <= largest_deviation s.
    Proof.
      intros Length. rewrite (deviation_by_excess s Length). apply (mean_le Q HQ).
      - apply (bounded_selected k g (excess s) Hg). measurable_here.
      - measurable_here.
      - intro v. exact (entry_le_largest k _ _ (proj1 Hg v)).
    Qed.
  End Classifier.

  (** ** Step 1: centre *)

  Lemma votes_total v z : sum (labels k) (fun y => vote v y z) = 0.
  Proof. unfold vote. rewrite sum_scale, (centred_total k _ (label_range z)). ring. Qed.

  Lemma excess_total s v : sum (labels k) (excess s v) = 0.
  Proof.
    rewrite (sum_ext _ _ (fun y => / size s * sum s (vote v y) - P (vote v y)))
      by (intros; unfold excess, average; lra).
    rewrite sum_minus, sum_scale, sum_swap, <- (mean_sum P HP _ (vote v) (vote_measurable v)).
    rewrite (functional_extensionality _ _ (votes_total v)), sum_const, (mean_const P HP). ring.
  Qed.

  (** ** Step 2: average *)

  Lemma votes_squares v z :
    sum (labels k) (fun y => vote v y z ^ 2) = (1 - 1 / INR k) * ratio (z, v) ^ 2.
  Proof.
    rewrite <- (centred_squares k _ (label_range z)), Rmult_comm, <- sum_scale.
    apply sum_ext. intros. unfold vote. ring.
  Qed.

  Lemma mean_squared_length v :
    sample P N (fun s => sum (labels k) (fun y => excess s v y ^ 2))
    <= (1 - 1 / INR k) / INR N * P (fun z => ratio (z, v) ^ 2).
  Proof.
    rewrite (sample_sum P HP N _ (fun y s => excess s v y ^ 2)) by measurable_here.
    apply Rle_trans with (sum (labels k) (fun y => / INR N * P (fun z => vote v y z ^ 2))).
    - apply sum_le. intros y _. unfold excess.
      rewrite (variance_of_average P HP N _ (vote_measurable v y) HN).
      pose proof (pow2_ge_0 (P (vote v y))). nra.
    - rewrite sum_scale, <- (mean_sum P HP _ (fun y z => vote v y z ^ 2)) by measurable_here.
      rewrite (mean_ext P _ _ (votes_squares v)), (mean_scale P HP) by measurable. lra.
  Qed.

  Lemma mean_squared_largest v :
    sample P N (fun s => largest k (excess s v) ^ 2)
    <= (1 - 1 / INR k) ^ 2 / INR N * P (fun z => ratio (z, v) ^ 2).
  Proof.
    apply Rle_trans with
      (sample P N (fun s => (1 - 1 / INR k) * sum (labels k) (fun y => excess s v y ^ 2))).
    - apply (sample_le P HP); [measurable_here | measurable_here |].
      intros s _. exact (largest_square k _ k_positive (excess_total s v)).
    - rewrite (sample_scale P HP) by measurable_here. pose proof (mean_squared_length v). nra.
  Qed.

  (** ** Step 3: remove P *)

  Lemma mean_squared_ratio : Q (fun v => P (fun z => ratio (z, v) ^ 2)) <= kappa.
  Proof.
    rewrite <- (fubini P HP Q (fun z v => ratio (z, v) ^ 2) HQ) by measurable.
    rewrite <- (mean_const P HP kappa).
    apply (mean_le P HP); [measurable | measurable | exact ratio_square].
  Qed.

  (** Squaring first keeps square roots out of the integral. *)
  Lemma squared_mean_deviation :
    sample P N largest_deviation ^ 2 <= (1 - 1 / INR k) ^ 2 / INR N * kappa.
  Proof.
    unfold largest_deviation.
    rewrite (sample_fubini P HP N Q (fun s v => largest k (excess s v)) HQ) by measurable_here.
    eapply Rle_trans; [apply (square_of_mean Q HQ); measurable_here |].
    apply Rle_trans with
      (Q (fun v => (1 - 1 / INR k) ^ 2 / INR N * P (fun z => ratio (z, v) ^ 2))).
    - apply (mean_le Q HQ); [measurable_here | measurable |]. intro v.
      eapply Rle_trans; [apply (square_of_sample_mean P HP); measurable_here |].
      exact (mean_squared_largest v).
    - rewrite (mean_scale Q HQ) by measurable.
      apply Rmult_le_compat_l; [| exact mean_squared_ratio].
      apply Rmult_le_pos; [apply pow2_ge_0 | lra].
  Qed.

  Lemma mean_deviation : sample P N largest_deviation <= (1 - 1 / INR k) * sqrt (kappa / INR N).
  Proof.
    rewrite <- (sqrt_pow2 (1 - 1 / INR k)), <- sqrt_mult_alt by (apply pow2_ge_0 || lra).
    eapply Rle_trans; [apply Rle_abs |]. rewrite <- sqrt_Rsqr_abs. apply sqrt_le_1_alt.
    pose proof squared_mean_deviation. unfold Rsqr. lra.
  Qed.

  (** ** Step 4: concentrate *)

  (** The most that a vote at v gains when the row z replaces z'. Its mean over v is 1. *)
  Definition swing z z' v := (1 - 1 / INR k) * ratio (z, v) + 1 / INR k * ratio (z', v).

  Lemma vote_moves v y z z' : vote v y z - vote v y z' <= swing z z' v.
  Proof.
    pose proof (ratio_nonneg z v). pose proof (ratio_nonneg z' v). unfold vote, centred, swing.
    by_cases (label z = y); by_cases (label z' = y); lra.
  Qed.

  Lemma largest_moves before z z' after v : length (before ++ z :: after) = N ->
    largest k (excess (before ++ z :: after) v)
    <= largest k (excess (before ++ z' :: after) v) + / INR N * swing z z' v.
  Proof.
    intros Length.
    assert (Length' : length (before ++ z' :: after) = N)
      by (rewrite app_length in *; exact Length).
    apply largest_cases.
    - assert (Swing : 0 <= swing z z' v).
      { pose proof (ratio_nonneg z v). pose proof (ratio_nonneg z' v). unfold swing. nra. }
      pose proof (largest_nonneg k (excess (before ++ z' :: after) v)). nra.
    - intros y Hy. eapply Rle_trans; [| apply Rplus_le_compat_r, (entry_le_largest k _ y Hy)].
      unfold excess, average, size. rewrite Length, Length', !sum_app, !sum_cons.
      pose proof (vote_moves v y z z'). nra.
  Qed.

  Lemma deviation_moves : moves_by N largest_deviation (1 / INR N).
  Proof.
    intros before z z' after Length.
    assert (Length' : length (before ++ z' :: after) = N)
      by (rewrite app_length in *; exact Length).
    unfold largest_deviation. rewrite <- (mean_minus Q HQ) by measurable_here.
    apply Rle_trans with (Q (fun v => / INR N * swing z z' v)).
    - apply (mean_le Q HQ); [measurable_here | unfold swing; measurable |].
      intro v. pose proof (largest_moves before z z' after v Length). lra.
    - unfold swing. rewrite (mean_scale Q HQ), (mean_plus Q HQ) by measurable.
      rewrite !(mean_scale Q HQ), !ratio_mean by measurable. lra.
  Qed.

  Lemma every_classifier delta : 0 < delta < 1 ->
    with_probability P N (1 - delta) (fun s => forall g, labelling k g ->
      P (smoothed_loss g) <= average s (smoothed_loss g)
        + (1 - 1 / INR k) * sqrt (kappa / INR N) + sqrt (ln (1 / delta) / (2 * INR N))).
  Proof.
    intros Hdelta. assert (Statistic : statistic N largest_deviation) by measurable_here.
    apply (with_probability_weaken _ _ _ _ _
      (mcdiarmid P HP N _ 1 delta Statistic deviation_moves HN Rlt_0_1 Hdelta)).
    intros s Length Small g Hg.
    pose proof (deviation_le_largest g Hg s Length). pose proof mean_deviation. lra.
  Qed.
End Capacity.

Theorem capacity_bound_holds : capacity_bound.
Proof.
  intros Z X P label k Q ratio kappa N delta HP Hlabel (HQ & Hratio & Nonneg & Mean & Square) HN.
  exact (every_classifier P label k Q ratio kappa N
    HP Hlabel HN HQ Hratio Nonneg Mean Square delta).
Qed.
