(** Step functions and coins on the real line, under the uniform law. *)
From VRM Require Export Variance Uniform.

Global Opaque uniform.
#[export] Hint Resolve uniform_probability : measurable.

Definition below (t : R) (z : line) := indicator (z <= t).

Lemma below_measurable t : bounded_measurable (below t).
Proof.
  apply (bounded_ext (fun z : line => indicator (z + - t <= 0))).
  - intro. apply indicator_iff. lra.
  - apply (range_bounded _ 0 1); [| intro; apply indicator_range].
    apply (measurable_nonpositive (fun z : line => z + - t)), measurable_plus.
    + exact (proj1 (map_into_line _) map_identity).
    + apply measurable_const.
Qed.
#[export] Hint Resolve below_measurable : measurable.

Lemma mean_below t : 0 <= t <= 1 -> uniform (below t) = t.
Proof.
  intros Ht. unfold below. rewrite uniform_cdf. change (Rmax 0 (Rmin t 1) = t).
  rewrite Rmin_left, Rmax_right; lra.
Qed.

(** The function that is [before] up to t, and [after] beyond it. *)
Definition step t before after (z : line) : R := after + (before - after) * below t z.

Lemma step_cases t before after (z : line) :
  z <= t /\ step t before after z = before \/ t < z /\ step t before after z = after.
Proof. unfold step, below. by_cases (z <= t); [left | right]; lra. Qed.

Lemma step_measurable t before after : bounded_measurable (step t before after).
Proof. unfold step. measurable. Qed.
#[export] Hint Resolve step_measurable : measurable.

Lemma mean_step t before after :
  0 <= t <= 1 -> uniform (step t before after) = t * before + (1 - t) * after.
Proof.
  intros Ht. unfold step. pose proof uniform_probability as HU.
  rewrite (mean_plus _ HU), (mean_const _ HU), (mean_scale _ HU) by measurable.
  rewrite (mean_below t Ht). ring.
Qed.

Lemma after_step (f : R -> R) t before after z :
  f (step t before after z) = step t (f before) (f after) z.
Proof.
  destruct (step_cases t before after z) as [[Side ->] | [Side ->]];
    destruct (step_cases t (f before) (f after) z) as [[Side' ->] | [Side' ->]]; lra.
Qed.

(** A coin is a step function of a uniform draw. *)
Lemma coin_probability (heads tails : line) : probability (coin heads tails).
Proof.
  replace (coin heads tails)
    with (fun f : line -> R => uniform (fun z => f (step (1 / 2) heads tails z))).
  - apply (image_probability (W := line) _ _ uniform_probability), map_into_line.
    exact (proj1 (step_measurable _ _ _)).
  - apply functional_extensionality. intro f.
    rewrite (mean_ext uniform _ _ (after_step f _ _ _)), mean_step by lra. unfold coin. lra.
Qed.

Lemma variance_formula {Z : space} (P : law Z) f : probability P -> bounded_measurable f ->
  P (fun z => (f z - P f) ^ 2) = P (fun z => f z ^ 2) - P f ^ 2.
Proof. intros HP Hf. rewrite (mean_shifted_square P HP f _ Hf). ring. Qed.

(** The mean cannot be close both to the values up to s and to those beyond t. *)
Lemma varies_if_it_falls (f : line -> R) s t top bottom :
  bounded_measurable f -> 0 < s <= 1 -> 0 <= t < 1 -> bottom < top ->
  (forall z : line, z <= s -> top <= f z) -> (forall z : line, t < z -> f z <= bottom) ->
  varies uniform f.
Proof.
  intros Hf Hs Ht Fall Early Late. apply Rminus_gt_0_lt.
  rewrite <- (variance_formula _ f uniform_probability Hf). set (m := uniform f).
  destruct (Rlt_le_dec m top) as [Low | High].
  - apply Rlt_le_trans with (uniform (step s ((top - m) ^ 2) 0)).
    + rewrite mean_step by lra. pose proof (pow_lt (top - m) 2 ltac:(lra)). nra.
    + apply (mean_le _ uniform_probability); [measurable | measurable |]. intro z.
      destruct (step_cases s ((top - m) ^ 2) 0 z) as [[Side%Early ->] | [_ ->]];
        [nra | apply pow2_ge_0].
  - apply Rlt_le_trans with (uniform (step t 0 ((m - bottom) ^ 2))).
    + rewrite mean_step by lra. pose proof (pow_lt (m - bottom) 2 ltac:(lra)). nra.
    + apply (mean_le _ uniform_probability); [measurable | measurable |]. intro z.
      destruct (step_cases t 0 ((m - bottom) ^ 2) z) as [[_ ->] | [Side%Late ->]];
        [apply pow2_ge_0 | nra].
Qed.

Lemma below_varies t : 0 < t < 1 -> varies uniform (below t).
Proof.
  intros Ht. apply (varies_if_it_falls _ t t 1 0 (below_measurable t)); try lra;
    intros z Side; unfold below; by_cases (z <= t); lra.
Qed.
