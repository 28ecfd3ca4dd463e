(** Facts about exp, ln and powers, with the inequality inside Hoeffding's lemma. *)
From Coq Require Import Reals Lra Psatz.
From Coquelicot Require Import Coquelicot.
Open Scope R_scope.

Lemma exp_le x y : x <= y -> exp x <= exp y.
Proof. intros [H | ->]; [left; now apply exp_increasing | lra]. Qed.

Lemma exp_nonneg x : 0 <= exp x.
Proof. left. apply exp_pos. Qed.

Lemma exp_above_tangent m x : exp m * (1 + (x - m)) <= exp x.
Proof.
  replace x with (m + (x - m)) at 2 by ring. rewrite exp_plus.
  apply Rmult_le_compat_l; [apply exp_nonneg | apply exp_ineq1_le].
Qed.

Lemma exp_convex t u v :
  0 <= t <= 1 -> exp ((1 - t) * u + t * v) <= (1 - t) * exp u + t * exp v.
Proof.
  intros Ht. set (m := (1 - t) * u + t * v).
  apply Rle_trans with ((1 - t) * (exp m * (1 + (u - m))) + t * (exp m * (1 + (v - m)))).
  - right. unfold m. ring.
  - apply Rplus_le_compat; apply Rmult_le_compat_l; auto using exp_above_tangent; lra.
Qed.

Lemma mean_value f f' x : (forall y, is_derive f y (f' y)) ->
  exists c, Rmin 0 x <= c <= Rmax 0 x /\ f x - f 0 = f' c * (x - 0).
Proof.
  intros D. apply MVT_gen; intros; auto.
  apply continuity_pt_filterlim, (ex_derive_continuous f). eexists. apply D.
Qed.

(** The slack L has L(0) = L'(0) = 0, and L'' is a square. *)
Lemma bernoulli_mgf p h : 0 <= p <= 1 -> 1 - p + p * exp h <= exp (p * h + h ^ 2 / 8).
Proof.
  intros Hp.
  assert (Positive : forall x, 0 < 1 - p + p * exp x) by (intro x; pose proof (exp_pos x); nra).
  pose (L x := p * x + x ^ 2 / 8 - ln (1 - p + p * exp x)).
  pose (L' x := p + x / 4 - p * exp x / (1 - p + p * exp x)).
  pose (L'' x := (/ 2 - p * exp x / (1 - p + p * exp x)) ^ 2).
  destruct (mean_value L L' h) as (c & Hc & Ec).
  { intro x. specialize (Positive x). unfold L, L'. auto_derive; [lra | field; lra]. }
  destruct (mean_value L' L'' c) as (d & _ & Ed).
  { intro x. specialize (Positive x). unfold L', L''. auto_derive; [lra | field; lra]. }
  assert (L 0 = 0).
  { unfold L. rewrite exp_0. replace (1 - p + p * 1) with 1 by ring. rewrite ln_1. field. }
  assert (L' 0 = 0) by (unfold L'; rewrite exp_0; field; lra).
  assert (0 <= L'' d) by apply pow2_ge_0.
  assert (0 <= c * h) by (unfold Rmin, Rmax in Hc; destruct Rle_dec; nra).
  assert (Slack : 0 <= L h) by (replace (L h) with (L'' d * (c * h)); nra).
  rewrite <- (exp_ln _ (Positive h)). apply exp_le. unfold L in Slack. lra.
Qed.

Definition chord a b t x := exp (t * a) + (exp (t * b) - exp (t * a)) / (b - a) * (x - a).

Lemma exp_below_chord a b t x : a < b -> a <= x <= b -> exp (t * x) <= chord a b t x.
Proof.
  intros Hab Hx. set (q := (x - a) / (b - a)).
  assert (q * (b - a) = x - a) by (unfold q; field; lra).
  replace (t * x) with ((1 - q) * (t * a) + q * (t * b)) by (unfold q; field; lra).
  eapply Rle_trans; [apply exp_convex; nra | right; unfold chord, q; field; lra].
Qed.

Lemma chord_bound a b t m :
  a < b -> a <= m <= b -> chord a b t m <= exp (t * m + t ^ 2 * (b - a) ^ 2 / 8).
Proof.
  intros Hab Hm. unfold chord. set (p := (m - a) / (b - a)). set (h := t * (b - a)).
  assert (p * (b - a) = m - a) by (unfold p; field; lra).
  replace (t * m + _) with (t * a + (p * h + h ^ 2 / 8)) by (unfold p, h; field; lra).
  replace (t * b) with (t * a + h) by (unfold h; ring). rewrite !(exp_plus (t * a)).
  apply Rle_trans with (exp (t * a) * (1 - p + p * exp h)); [right; unfold p; field; lra |].
  apply Rmult_le_compat_l; [apply exp_nonneg | apply bernoulli_mgf; nra].
Qed.

Lemma ln_positive x : 1 < x -> 0 < ln x.
Proof. intros. rewrite <- ln_1. apply ln_increasing; lra. Qed.

Lemma ln_below x : 0 < x -> ln x <= x - 1.
Proof.
  intros Positive. pose proof (exp_ineq1_le (ln x)) as Tangent. rewrite exp_ln in Tangent; lra.
Qed.

Lemma exp_le_inv x y : exp x <= exp y -> x <= y.
Proof. intros Le. apply Rnot_lt_le. intros Lt%exp_increasing. lra. Qed.

Lemma Rpower_pos x y : 0 < Rpower x y.
Proof. apply exp_pos. Qed.

Lemma Rpower_le_linear t q : 0 < t -> 0 <= q <= 1 -> Rpower t q <= 1 + t.
Proof.
  intros Ht Hq. pose proof (exp_convex q 0 (ln t) Hq) as Convex.
  rewrite Rmult_0_r, Rplus_0_l, exp_0, exp_ln in Convex by exact Ht. unfold Rpower. nra.
Qed.

Lemma root_le x y n : (0 < n)%nat -> 0 < x -> 0 < y -> x <= y ^ n -> Rpower x (1 / INR n) <= y.
Proof.
  intros Hn%lt_0_INR Hx Hy Le. apply Rle_trans with (Rpower (y ^ n) (1 / INR n)).
  - apply Rle_Rpower_l; [left; apply Rdiv_lt_0_compat |]; lra.
  - rewrite <- Rpower_pow, Rpower_mult by exact Hy.
    replace (INR n * (1 / INR n)) with 1 by (field; lra). right. exact (Rpower_1 y Hy).
Qed.
