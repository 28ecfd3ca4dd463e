(** Theorem 4 is false, for every constant c.

    The label y is a fair coin, x is 0, and xi is 1/4. At least half of the time, the sample and
    its ghosts have unequal counts of ones, and then some pair joins the two labels. Its CDF
    distance is the sample's share of ones, which is often above 1/4. So a far pair has a chance
    of at least 1/8 at every N, while the paper's bound tends to 0. *)
From VRM Require Import Corners.

Local Definition one : corners := Corner false true.
Local Definition label_coin := coin one origin.
Local Definition share (s : list corners) := average s (y_of corners).

Local Definition has_far_pair (s ghosts : list corners) :=
  forall paired, matched s ghosts paired ->
  exists u v, In (u, v) paired /\ cdf_distance s u v > 1 / 4.

Lemma share_is_cdf_step s :
  share s = average s (fun z => indicator (y_of corners z <= y_of corners one))
            - average s (fun z => indicator (y_of corners z <= y_of corners origin)).
Proof.
  unfold share, average. rewrite <- Rdiv_minus_distr, <- sum_minus. f_equal.
  apply sum_ext. intros [x y] _. simpl.
  by_cases (bit y <= 1); by_cases (bit y <= 0); destruct y; simpl in *; lra.
Qed.

Lemma distance_across s u v : In u [one; origin] -> In v [one; origin] -> u <> v ->
  cdf_distance s u v = Rabs (share s).
Proof.
  rewrite share_is_cdf_step, <- sqrt_Rsqr_abs. unfold cdf_distance, Rsqr.
  intros [<- | [<- | []]] [<- | [<- | []]] Unequal; try contradiction; f_equal; simpl; ring.
Qed.

Lemma unequal_counts_give_far_pair N s ghosts :
  tosses one origin N s -> tosses one origin N ghosts ->
  1 / 4 < share s -> ~ Permutation ghosts s -> has_far_pair s ghosts.
Proof.
  intros Sample Ghosts Many Differ paired Matched.
  destruct (matched_unequal _ _ _ Matched) as (u & v & Pair & Unequal).
  { now rewrite (proj1 Sample), (proj1 Ghosts). }
  { exact Differ. }
  destruct (matched_tosses _ _ _ _ _ _ _ _ Sample Ghosts Matched Pair) as [Hu Hv].
  exists u, v. split; [exact Pair |]. rewrite (distance_across s u v Hu Hv Unequal).
  pose proof (Rle_abs (share s)). lra.
Qed.

(** A lower limit that is linear in the share, so we need only the share's mean. *)
Lemma far_pair_given_sample N s : (0 < N)%nat -> tosses one origin N s ->
  (share s - 1 / 4) / 2 <= chance (sample label_coin N) (has_far_pair s).
Proof.
  intros HN Sample. rewrite <- (Rplus_0_l (share s - 1 / 4)).
  apply (counts_often_differ one origin N s); [discriminate | exact HN | |].
  - intros ghosts _. apply indicator_range.
  - intros ghosts Ghosts Differ. destruct (Rlt_le_dec (1 / 4) (share s)) as [Many | Few].
    + rewrite (indicator_true _ (unequal_counts_give_far_pair N _ _ Sample Ghosts Many Differ)).
      enough (share s <= 1) by lra.
      rewrite <- (average_const s 1) by now rewrite (proj1 Sample).
      apply average_le. intros [x []] _; simpl; lra.
    + pose proof (indicator_range (has_far_pair s ghosts)). lra.
Qed.

Lemma mean_count N : sample label_coin N (fun s => sum s (y_of corners)) = INR N / 2.
Proof.
  induction N as [| N IH]; [cbn; lra |].
  pose proof (sample_finite label_coin N (coin_finite _ _)) as Finite.
  change ((sample label_coin N (fun s => 1 + sum s (y_of corners))
           + sample label_coin N (fun s => 0 + sum s (y_of corners))) / 2 = INR (S N) / 2).
  rewrite !(finite_plus _ Finite), !(finite_const _ Finite), IH, S_INR. lra.
Qed.

Lemma far_pair_is_likely N : (0 < N)%nat ->
  1 / 8 <= over_both label_coin N (fun s ghosts => indicator (has_far_pair s ghosts)).
Proof.
  intros HN. pose proof (lt_0_INR _ HN) as Positive.
  pose proof (sample_finite label_coin N (coin_finite _ _)) as Finite.
  apply Rle_trans
    with (sample label_coin N (fun s => / (2 * INR N) * sum s (y_of corners) - 1 / 8)).
  - rewrite (finite_minus _ Finite), (finite_scale _ Finite), (finite_const _ Finite), mean_count.
    right. field. lra.
  - apply tosses_le. intros s Sample.
    apply Rle_trans with (2 := far_pair_given_sample N s HN Sample).
    unfold share, average, size. rewrite (proj1 Sample). right. field. lra.
Qed.

Theorem theorem_4_fails : ~ theorem_4.
Proof.
  intros Claim. destruct (Claim corners label_coin (1 / 4) (coin_finite _ _)) as [c Bound]; [lra |].
  destruct (decay c (1 / 64) (1 / 8)) as (N & HN & Small); [lra | lra |].
  pose proof (Rle_trans _ _ _ (far_pair_is_likely N HN) (Bound N HN)) as Large.
  replace (- INR N * _ / _) with (- (1 / 64) * INR N) in Large by (unfold K; field). lra.
Qed.
