(** Theorem 8 and Corollary 9 are false, because a negative Omega_v counts four times.

    The true law sits at the origin, and the only loss is x. The vicinity moves a point to (1, 0)
    half of the time. So the gap and Omega_v are both -1/2, and every covering number is 1. With
    xi = 1 and t = 1/20, the paper bounds the gap by -2 plus a root that tends to 0. That fails
    surely: at N = 1000 for Theorem 8, and at an N that grows with c for Corollary 9. *)
From Coquelicot Require Import Rcomplements.
From VRM Require Import Corners Covers.

Local Definition leaky : problem corners := {|
  truth := dirac_law origin;
  vicinity := fun z : corners => coin z (Corner true false);
  class := unit;
  loss := fun _ => x_of corners;
  low := 0;
  high := 1 |}.

Lemma leaky_small : small_problem leaky.
Proof.
  split.
  - split; [exact (inhabits tt) |]. split; [simpl; lra |]. intros f [[] y]; simpl; lra.
  - repeat split; [apply dirac_finite | intro; apply coin_finite |].
    exists [tt]. intros []. now left.
Qed.

Lemma leaky_cover radius paired :
  0 <= radius -> covering_number (difference leaky) radius paired = 1.
Proof. apply covering_number_of_one. Qed.

(** ** There is only one sample *)

Lemma leaky_mean N X : over_both (truth leaky) N X = X (repeat origin N) (repeat origin N).
Proof. unfold over_both. cbn [truth leaky]. now rewrite !sample_at_point. Qed.

Lemma leaky_gap N f : (0 < N)%nat -> gap leaky (repeat origin N) f = - 1 / 2.
Proof.
  intros HN. unfold gap, vicinal_risk. rewrite average_repeat by exact HN.
  unfold risk, phi. simpl. unfold dirac_law, coin. simpl. lra.
Qed.

Lemma leaky_Omega_v N pair_up centres f :
  (0 < N)%nat -> matching pair_up -> In f centres -> Omega_v leaky N pair_up centres <= - 1 / 2.
Proof.
  intros HN Matching Member. apply sup_where_spec with (a := f); [| exact Member]. intros h _.
  rewrite leaky_mean, (matched_repeat origin origin N _ (Matching _ _)), average_repeat by exact HN.
  unfold difference, phi. simpl. unfold coin. simpl. lra.
Qed.

(** ** The bound fails once N is large beside M *)

Lemma root_is_small M n : 0 < M -> 16 * (M + 38) <= n ->
  sqrt (32 * (ln M - ln (1 / 20 / 2)) / n) < 3 / 2.
Proof.
  intros HM Large. rewrite <- (sqrt_pow2 (3 / 2)) by lra.
  apply Rle_lt_trans with (sqrt 2); [| apply sqrt_lt_1_alt; lra].
  apply sqrt_le_1_alt, Rle_div_l; [lra |].
  replace (1 / 20 / 2) with (/ 40) by lra. rewrite ln_Rinv by lra.
  pose proof (ln_below M HM). pose proof (ln_below 40). lra.
Qed.

Lemma main_bound_fails N pair_up M : matching pair_up -> 0 < M -> 16 * (M + 38) <= INR N ->
  ~ main_bound leaky 1 N pair_up M (1 / 20).
Proof.
  intros Matching HM Large. assert (HN : (0 < N)%nat) by (apply INR_lt; simpl; lra).
  unfold main_bound. rewrite leaky_mean, indicator_false; [lra |].
  intros (centres & [Cover _] & Bound). destruct (Cover tt) as (f & Member & _).
  specialize (Bound tt). rewrite (leaky_gap N tt HN) in Bound.
  pose proof (leaky_Omega_v N pair_up centres f HN Matching Member).
  pose proof (root_is_small M (INR N) HM Large). lra.
Qed.

Theorem theorem_8_fails : ~ theorem_8.
Proof.
  intros Claim. assert (Size : INR 1000 = 1000) by (rewrite INR_IZR_INZ; reflexivity).
  destruct (Claim corners leaky 1 (1 / 20) 1000%nat leaky_small) as (pair_up & Matching & Bound);
    [lra | lra | lra |].
  cbv zeta in Bound. rewrite leaky_mean, leaky_cover in Bound by lra.
  revert Bound. apply main_bound_fails; [exact Matching | lra | lra].
Qed.

Theorem corollary_9_fails : ~ corollary_9.
Proof.
  intros Claim. destruct (Claim corners leaky 1 (1 / 20) leaky_small)
    as (c & pair_up & Hc & Matching & Bound); [lra | lra |].
  destruct (large_size (16 * (c + 39))) as (N & _ & Large).
  assert (Local : local_entropy leaky 1 1 N = 1).
  { apply (local_entropy_is leaky origin); [lra |]. intros. apply leaky_cover. lra. }
  assert (Entropy : 1 <= entropy leaky 1 N <= 1).
  { apply (entropy_range leaky origin). intro paired. rewrite leaky_cover; lra. }
  assert (Decay : 0 < exp (- INR N * 1 ^ 2 / (2 * 2)) <= 1).
  { split; [apply exp_pos |]. apply Rle_trans with (exp 0); [apply exp_le | rewrite exp_0]; lra. }
  specialize (Bound N ltac:(lra)). cbv zeta in Bound. unfold K in Bound.
  rewrite Local, (Rle_antisym _ _ (proj2 Entropy) (proj1 Entropy)) in Bound.
  revert Bound. apply main_bound_fails; [exact Matching | nra | nra].
Qed.
