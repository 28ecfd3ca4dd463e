(** Lemma 7 is false, for every constant and every rate.

    The space is the corners of the unit square. Here x is a fair coin, y is 0, and the vicinity
    sets y to 1. The class holds the losses 0 and (3x + 1 - y) / 4, and xi = r = 1/4. Close corners
    are equal, and on equal points the difference functions are within 1/4. So the local entropy
    number is 1. But on the coin's points they are at least 1/4 apart, and further on a pair that
    joins heads to tails. Such a pair is forced at least half of the time. So the mean covering
    number is at least 3/2 at every N, while the paper's bound tends to 1. *)
From VRM Require Import Corners TwoLosses.

Local Definition heads : corners := Corner true false.
Local Definition set_y_to_1 : corners -> law corners :=
  fun '(Corner x _) => dirac_law (Corner x true).
Local Definition slope (z : corners) := (3 * x_of corners z + 1 - y_of corners z) / 4.
Local Definition sloped := zero_or (coin heads origin) set_y_to_1 slope.

(** The distance between the two difference functions, on one pair. *)
Local Definition spread '(ghost, z) := Rabs (slope ghost - set_y_to_1 z slope).

Lemma set_y_to_1_finite z : finite (set_y_to_1 z).
Proof. destruct z. apply dirac_finite. Qed.

Lemma sloped_small : small_problem sloped.
Proof.
  apply zero_or_small; [exact set_y_to_1_finite | apply coin_finite |].
  unfold slope. intros [[] []]; simpl; lra.
Qed.

Lemma sloped_cover paired :
  covering_number (difference sloped) (1 / 4) paired
  = 1 + indicator (1 / 4 < average paired spread).
Proof. apply cover_of_differences; [exact set_y_to_1_finite | lra]. Qed.

Lemma sloped_cover_range paired : 1 <= covering_number (difference sloped) (1 / 4) paired <= 2.
Proof. rewrite sloped_cover. pose proof (indicator_range (1 / 4 < average paired spread)). lra. Qed.

(** ** Close pairs need one centre *)

Lemma close_corners_are_equal (u v : corners) : distance u v < 1 -> u = v.
Proof.
  unfold distance. rewrite <- sqrt_1. intros Close%sqrt_lt_0_alt.
  destruct u as [[] []], v as [[] []]; simpl in Close; reflexivity || lra.
Qed.

Lemma spread_on_equal z : spread (z, z) <= 1 / 4.
Proof.
  destruct z as [[] []]; apply Rabs_range; unfold slope; simpl; unfold dirac_law; simpl; lra.
Qed.

Lemma sloped_local_entropy N : (0 < N)%nat -> local_entropy sloped (1 / 4) (1 / 4) N = 1.
Proof.
  intros HN. apply (local_entropy_is sloped origin); [lra |]. intros paired <- Close.
  rewrite sloped_cover, indicator_false; [ring |]. apply Rle_not_lt.
  rewrite <- (average_const paired (1 / 4) HN). apply average_le. intros [u v] Near%Close.
  rewrite (close_corners_are_equal u v) by lra. apply spread_on_equal.
Qed.

(** ** A pair that joins heads to tails forces two centres *)

Lemma spread_on_coin u v : In u [heads; origin] -> In v [heads; origin] ->
  1 / 4 <= spread (u, v) /\ (u <> v -> 1 / 4 < spread (u, v)).
Proof.
  intros [<- | [<- | []]] [<- | [<- | []]]; unfold spread, slope; simpl; unfold dirac_law; simpl.
  all: unfold Rabs; destruct Rcase_abs; split; intros; contradiction || lra.
Qed.

Lemma unequal_counts_need_two N s ghosts paired :
  tosses heads origin N s -> tosses heads origin N ghosts -> matched s ghosts paired ->
  ~ Permutation ghosts s -> covering_number (difference sloped) (1 / 4) paired = 2.
Proof.
  intros Sample Ghosts Matched Differ. rewrite sloped_cover, indicator_true; [ring |].
  pose proof (fun u v => matched_tosses _ _ _ _ _ _ u v Sample Ghosts Matched) as OnCoin.
  destruct (matched_unequal _ _ _ Matched) as (u & v & Pair & Unequal).
  { now rewrite (proj1 Sample), (proj1 Ghosts). }
  { exact Differ. }
  apply (average_above paired spread _ (u, v)); [| exact Pair |].
  - intros [ghost z] [Ghost Point]%OnCoin. now apply spread_on_coin.
  - destruct (OnCoin u v Pair) as [Ghost Point]. now apply spread_on_coin.
Qed.

Lemma sloped_mean_cover pair_up N : matching pair_up -> (0 < N)%nat ->
  (1 + 2) / 2 <= over_both (truth sloped) N (fun s ghosts =>
    covering_number (difference sloped) (1 / 4) (pair_up s ghosts)).
Proof.
  intros Matching HN. apply tosses_at_least. intros s Sample.
  apply (counts_often_differ heads origin N s); [discriminate | exact HN | |].
  - intros ghosts _. apply sloped_cover_range.
  - intros ghosts Ghosts Differ.
    rewrite (unequal_counts_need_two N s ghosts _ Sample Ghosts (Matching s ghosts) Differ). lra.
Qed.

Theorem lemma_7_fails : ~ lemma_7.
Proof.
  intros Claim. destruct (Claim corners sloped (1 / 4) sloped_small)
    as (c & rate & pair_up & Rate & Matching & Bound); [lra |].
  destruct (decay c rate (1 / 4) Rate) as (N & HN & Small); [lra |].
  pose proof (Rle_trans _ _ _ (sloped_mean_cover pair_up N Matching HN) (Bound N HN)) as Large.
  rewrite (sloped_local_entropy N HN) in Large.
  pose proof (entropy_range sloped origin (1 / 4) N 1 2 sloped_cover_range) as Entropy. nra.
Qed.
