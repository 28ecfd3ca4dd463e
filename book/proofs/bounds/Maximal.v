(** Steps 2 and 3 of the proof of R12: with high probability, no symmetric mean is large. *)
From VRM Require Export SymmetricSums Probability.

Section Measurability.
  Context {Z : space} (e : Z -> R) (He : bounded_measurable e).

  Lemma symmetric_sum_statistic n : forall k, statistic n (symmetric_sum e k).
  Proof.
    induction n as [| n IH]; intros [| k]; unfold statistic;
      cbn [to_list symmetric_sum]; measurable.
  Qed.

  (** W has a parameter, so that the induction can move rows into it. *)
  Lemma bounded_leave_one_out {X : space} n (s : X -> list Z) : random_list n s ->
    forall W : X -> list Z -> R,
    (forall m t, random_list m t -> bounded_measurable (fun x => W x (t x))) ->
    bounded_measurable (fun x => leave_one_out e (W x) (s x)).
  Proof.
    intros Hs. pattern n, s. revert n s Hs. apply random_list_rect.
    - intros W _. exact (bounded_const 0).
    - intros n z s Hz Hs IH W HW. cbn [leave_one_out]. apply bounded_plus.
      + exact (bounded_times _ _ (bounded_after e z He Hz) (HW n s Hs)).
      + apply (IH (fun x others => W x (z x :: others))). intros m t Ht.
        exact (HW _ _ (random_cons m z t Hz Ht)).
  Qed.

  Lemma leave_one_out_statistic n W :
    (forall m, statistic m W) -> statistic n (leave_one_out e W).
  Proof.
    intros HW. apply (bounded_leave_one_out n _ (random_to_list n _ map_identity) (fun _ => W)).
    intros m t. exact (bounded_statistic m W t (HW m)).
  Qed.
End Measurability.

#[export] Hint Resolve symmetric_sum_statistic : measurable.

Section Maximal.
  Context {Z : space} (P : law Z) (e : Z -> R).
  Hypotheses (HP : probability P) (He : bounded_measurable e).
  Hypotheses (Nonneg : forall z, 0 <= e z) (Mean : P e = 1).

  (** Chebyshev's association inequality: (e z - e y) (f z - f y) is never negative. *)
  Lemma association f : bounded_measurable f -> (forall z y, e z <= e y -> f z <= f y) ->
    0 <= P (fun z => (e z - 1) * f z).
  Proof.
    intros Hf Rises. set (both := P (fun z => e z * f z)).
    assert (Inner : forall z, f z + P f * e z <= e z * f z + both).
    { intro z.
      assert (Le : P (fun y => f z * e y + e z * f y) <= P (fun y => e z * f z + e y * f y)).
      { apply (mean_le P HP); try measurable. intro y.
        destruct (Rle_lt_dec (e z) (e y)) as [Order | Order%Rlt_le];
          pose proof (Rises _ _ Order); nra. }
      rewrite !(mean_plus P HP), (mean_const P HP), !(mean_scale P HP), Mean in Le by measurable.
      unfold both. lra. }
    apply (mean_le P HP) in Inner; try measurable.
    rewrite !(mean_plus P HP), (mean_const P HP), (mean_scale P HP), Mean in Inner by measurable.
    rewrite (mean_ext P _ (fun z => e z * f z - f z)) by (intro; ring).
    rewrite (mean_minus P HP) by measurable. unfold both in Inner. lra.
  Qed.

  Lemma first_row_association n W F :
    statistic n W -> (forall s, 0 <= W s) -> statistic (S n) F -> rises_with e F ->
    0 <= P (fun z => sample P n (fun s => W s * ((e z - 1) * F (z :: s)))).
  Proof.
    intros HW Weight HF Rises.
    rewrite <- (sample_fubini P HP n P (fun s z => W s * ((e z - 1) * F (z :: s)))) by measurable.
    rewrite <- (sample_const P HP n 0). apply (sample_le P HP); try measurable.
    intros s Length. rewrite (mean_scale P HP) by measurable.
    apply Rmult_le_pos; [apply Weight |].
    apply (association (fun z => F (z :: s))); [measurable |].
    intros z y. exact (Rises [] z y s).
  Qed.

  (** The same inequality, for each row in turn. *)
  Lemma all_rows_association n : forall W F,
    (forall m, statistic m W) -> (forall s, 0 <= W s) -> statistic n F -> rises_with e F ->
    0 <= sample P n (fun s => leave_one_out (fun z => e z - 1) W s * F s).
  Proof.
    assert (Centred : bounded_measurable (fun z => e z - 1)) by measurable.
    induction n as [| n IH]; intros W F HW Weight HF Rises; [simpl; lra |].
    apply (Rle_trans _ _ _ (first_row_association n W F (HW n) Weight HF Rises)).
    pose proof (leave_one_out_statistic _ Centred (S n) W HW) as All.
    cbn [sample]. apply (mean_le P HP); try measurable. intro z.
    set (given others := W (z :: others)).
    assert (Hgiven : forall m, statistic m given) by (unfold given; measurable).
    pose proof (leave_one_out_statistic _ Centred n given Hgiven) as Others.
    assert (Rest :
      0 <= sample P n (fun s => leave_one_out (fun z => e z - 1) given s * F (z :: s))).
    { apply IH; [exact Hgiven | intro; apply Weight | measurable |].
      intros before. exact (Rises (z :: before)). }
    rewrite <- (Rplus_0_r (sample P n _)). apply (Rle_trans _ _ _ (Rplus_le_compat_l _ _ _ Rest)).
    rewrite <- (sample_plus P HP) by measurable. right. apply sample_ext.
    intros s _. cbn [leave_one_out]. fold given. ring.
  Qed.

  Lemma mean_symmetric_sum n : forall k, sample P n (symmetric_sum e k) = choose n k.
  Proof.
    induction n as [| n IH]; intros [| k]; try reflexivity; cbn [sample symmetric_sum choose].
    - rewrite (sample_const P HP). apply (mean_const P HP).
    - rewrite (mean_ext P _ (fun z => choose n k * e z + choose n (S k))).
      + rewrite (mean_plus P HP), (mean_scale P HP), (mean_const P HP), Mean by measurable. ring.
      + intro z. rewrite (sample_plus P HP), (sample_scale P HP), !IH by measurable. ring.
  Qed.

  Context (n : nat) (level : R).

  (** The book's A_k, the largest of A_0 to A_k, and the book's I_k. *)
  Definition symmetric_mean k s := / choose n k * symmetric_sum e k s.
  Fixpoint peak k s :=
    match k with
    | O => symmetric_mean 0 s
    | S j => Rmax (peak j s) (symmetric_mean k s)
    end.
  Definition reached k s := indicator (level <= peak k s).

  Let mean_statistic k : statistic n (symmetric_mean k).
  Proof. unfold symmetric_mean. measurable. Qed.

  Let reached_statistic k : statistic n (reached k).
  Proof.
    assert (Peak : statistic n (peak k)) by (induction k; unfold statistic; cbn [peak]; measurable).
    unfold reached. measurable.
  Qed.

  Lemma below_peak j k s : (j <= k)%nat -> symmetric_mean j s <= peak k s.
  Proof.
    induction 1 as [| k _ IH].
    - destruct j; [apply Rle_refl | apply Rmax_r].
    - exact (Rle_trans _ _ _ IH (Rmax_l _ _)).
  Qed.

  Lemma symmetric_mean_rises k : (k <= n)%nat -> rises_with e (symmetric_mean k).
  Proof.
    intros Hk before z z' after Le. apply Rmult_le_compat_l.
    - left. now apply Rinv_0_lt_compat, choose_positive.
    - now apply symmetric_sum_rises.
  Qed.

  Lemma reached_rises k : (k <= n)%nat -> rises_with e (reached k).
  Proof.
    intros Hk before z z' after Le. apply indicator_le. intros Reached.
    apply (Rle_trans _ _ _ Reached). clear Reached.
    induction k as [| k IH]; [now apply symmetric_mean_rises |]. cbn [peak]. apply Rmax_lub.
    - eapply Rle_trans; [apply IH; lia | apply Rmax_l].
    - eapply Rle_trans; [| apply Rmax_r]. now apply symmetric_mean_rises.
  Qed.

  (** Step 2. *)
  Lemma grows_once_reached k : (k < n)%nat ->
    sample P n (fun s => symmetric_mean k s * reached k s)
    <= sample P n (fun s => symmetric_mean (S k) s * reached k s).
  Proof.
    intros Hk. pose proof (Nat.lt_le_incl _ _ Hk) as Hk'.
    pose proof (choose_positive n k Hk'). pose proof (choose_positive n (S k) Hk).
    pose proof (pos_INR k). set (terms := (INR k + 1) * choose n (S k)).
    apply (Rmult_le_reg_l terms); [unfold terms; nra |]. apply Rge_le, Rminus_ge, Rle_ge.
    rewrite <- !(sample_scale P HP), <- (sample_minus P HP) by measurable.
    eapply Rle_trans.
    - apply (all_rows_association n (symmetric_sum e k) (reached k));
        [measurable | intro; now apply symmetric_sum_nonneg | measurable |].
      exact (reached_rises k Hk').
    - right. apply sample_ext. intros s Length. rewrite counting_sets. unfold size.
      rewrite Length. replace (INR n - INR k) with (terms / choose n k).
      + unfold symmetric_mean, terms. field. lra.
      + unfold terms. rewrite choose_step. field. lra.
  Qed.

  (** Step 3, summed by induction. *)
  Lemma stopped_mean k : (k <= n)%nat ->
    level * sample P n (reached k) <= sample P n (fun s => symmetric_mean k s * reached k s).
  Proof.
    induction k as [| k IH]; intros Hk.
    - rewrite <- (sample_scale P HP) by measurable. apply (sample_le P HP); try measurable.
      intros s _. unfold reached. cbn [peak]. by_cases (level <= symmetric_mean 0 s); lra.
    - assert (Newly :
        sample P n (fun s => level * reached (S k) s - level * reached k s)
        <= sample P n (fun s =>
             symmetric_mean (S k) s * reached (S k) s - symmetric_mean (S k) s * reached k s)).
      { apply (sample_le P HP); try measurable. intros s _. unfold reached. cbn [peak].
        set (next := symmetric_mean (S k) s).
        by_cases (level <= Rmax (peak k s) next); by_cases (level <= peak k s);
          unfold Rmax in *; destruct Rle_dec; lra. }
      rewrite !(sample_minus P HP), !(sample_scale P HP) in Newly by measurable.
      generalize (IH (Nat.lt_le_incl _ _ Hk)) (grows_once_reached k Hk). lra.
  Qed.

  Lemma rarely_reached : level * sample P n (reached n) <= 1.
  Proof.
    pose proof (choose_positive n n (le_n n)) as Positive.
    apply (Rle_trans _ _ _ (stopped_mean n (le_n n))).
    apply Rle_trans with (sample P n (symmetric_mean n)).
    - apply (sample_le P HP); try measurable. intros s _.
      assert (0 <= symmetric_mean n s).
      { apply Rmult_le_pos; [left; now apply Rinv_0_lt_compat | now apply symmetric_sum_nonneg]. }
      unfold reached. by_cases (level <= peak n s); lra.
    - unfold symmetric_mean. rewrite (sample_scale P HP), mean_symmetric_sum by measurable.
      right. field. lra.
  Qed.

  Theorem maximal_inequality : 0 < level ->
    with_probability P n (1 - / level)
      (fun s => forall k, (k <= n)%nat -> symmetric_mean k s < level).
  Proof.
    intros Positive. apply with_probability_weaken with (fun s => reached n s < 1).
    - apply (markov P HP); [measurable | intros; apply indicator_range |].
      apply (Rmult_le_reg_l level _ _ Positive). rewrite Rinv_r by lra. exact rarely_reached.
    - intros s _ Never k Hk. pose proof (below_peak k n s Hk). revert Never.
      unfold reached. by_cases (level <= peak n s); lra.
  Qed.
End Maximal.
