(** R12: the betting bound, from the maximal inequality for symmetric means. *)
From VRM Require Import Maximal NullSets.

Section Bounded.
  Context {Z : space} (P : law Z) (g : Z -> R) (n : nat) (delta : R).
  Hypotheses (HP : probability P) (Hg : bounded_measurable g) (Nonneg : forall z, 0 <= g z).
  Hypothesis Hdelta : 0 < delta < 1.

  Lemma small_sums_positive_mean :
    0 < P g -> with_probability P n (1 - delta) (sums_are_small delta g (P g)).
  Proof.
    intros Positive. pose (e z := / P g * g z).
    assert (Likely : with_probability P n (1 - / / delta)
      (fun s => forall k, (k <= n)%nat -> symmetric_mean e n k s < / delta)).
    { apply (maximal_inequality P e HP); unfold e.
      - measurable.
      - intro z. apply Rmult_le_pos; [left; now apply Rinv_0_lt_compat | apply Nonneg].
      - rewrite (mean_scale P HP) by exact Hg. field. lra.
      - apply Rinv_0_lt_compat, Hdelta. }
    rewrite Rinv_inv in Likely. apply (with_probability_weaken _ _ _ _ _ Likely).
    intros s Length Below k. rewrite Length. intros Hk.
    rewrite (symmetric_sum_scale g e (P g)) by (intros; unfold e; field; lra).
    pose proof (choose_positive n k Hk) as Sets. pose proof (pow_lt _ k Positive) as Power.
    specialize (Below k Hk). unfold symmetric_mean in Below.
    apply (Rmult_lt_compat_l (delta * choose n k)) in Below; [| nra].
    field_simplify in Below; nra.
  Qed.

  Lemma zero_on_every_row :
    P g = 0 -> with_probability P n (1 - delta) (fun s => forall z, In z s -> g z = 0).
  Proof.
    intros Zero. pose (positive z := indicator (0 < g z)).
    assert (Hpositive : bounded_measurable positive) by (unfold positive; measurable).
    assert (Range : forall z, 0 <= positive z) by (intro; apply indicator_range).
    assert (Null : P positive = 0).
    { apply (zero_mean_transfer P g positive HP Hg Nonneg Hpositive Range); [| exact Zero].
      intros z Vanishes. apply indicator_false. lra. }
    apply with_probability_weaken with (fun s => sum s positive < 1).
    - apply (markov P HP); [measurable | intros; now apply sum_nonneg |].
      rewrite (sample_total P n positive HP Hpositive), Null. lra.
    - intros s _ None z Row. generalize (term_le_sum s positive z Range Row) (Nonneg z).
      unfold positive at 1. by_cases (0 < g z); lra.
  Qed.

  Lemma small_sums : with_probability P n (1 - delta) (sums_are_small delta g (P g)).
  Proof.
    destruct (mean_nonneg P HP g Hg Nonneg) as [Positive | Zero%eq_sym].
    - exact (small_sums_positive_mean Positive).
    - apply (with_probability_weaken _ _ _ _ _ (zero_on_every_row Zero)).
      intros s _ Vanishes k _. rewrite (symmetric_sum_const g 0 s Vanishes), Zero.
      pose proof (Rmult_le_pos _ _ (pow_le 0 k (Rle_refl 0)) (choose_nonneg (length s) k)).
      change R0 with 0. nra.
  Qed.
End Bounded.

(** The loss is cut off at b - depth. That is so low that one loss on the floor would make the
    first symmetric sum large. So where all the sums are small, no loss has been cut. *)
Theorem betting_bound_holds : betting_bound.
Proof.
  intros Z P l b mu n delta (HP & Top & Cuts) Hn Hdelta.
  pose (depth := (Rabs (b - mu) * INR n + 1) / delta).
  assert (Depth : delta * depth = Rabs (b - mu) * INR n + 1) by (unfold depth; field; lra).
  pose proof (pos_INR n) as Rows. pose proof (Rabs_pos (b - mu)) as Distance.
  assert (Deep : 0 < depth) by nra.
  pose (cut z := Rmax (b - depth) (l z)).
  destruct (Cuts (b - depth) : bounded_measurable cut /\ mu <= P cut) as [Hcut Above].
  pose (g z := b - cut z). assert (Hg : bounded_measurable g) by (unfold g; measurable).
  assert (Nonneg : forall z, 0 <= g z).
  { intro z. pose proof (Top z). unfold g, cut, Rmax. destruct Rle_dec; lra. }
  assert (Mean : 0 <= P g <= b - mu).
  { split; [exact (mean_nonneg P HP g Hg Nonneg) |].
    unfold g. rewrite (mean_minus P HP), (mean_const P HP) by measurable. lra. }
  apply (with_probability_weaken _ _ _ _ _ (small_sums P g n delta HP Hg Nonneg Hdelta)).
  intros s Length Small h Hh.
  assert (Uncut : forall z, In z s -> h - l z = h - b + g z).
  { intros z Row. generalize (small_term _ _ _ _ z Small (Rlt_le _ _ (proj1 Hdelta)) Nonneg Row).
    rewrite Rabs_pos_eq in Depth by lra. unfold size. rewrite Length.
    unfold g at 1 3. unfold cut, Rmax. destruct Rle_dec; [lra | nra]. }
  enough (Rpower (delta * product s (fun z => h - l z)) (1 / INR n) <= h - b + P g) by lra.
  apply root_le; [exact Hn | | lra |].
  - apply Rmult_lt_0_compat; [lra |]. apply product_positive. intro z. pose proof (Top z). lra.
  - rewrite (product_ext _ _ _ Uncut), <- Length. apply small_product; [exact Small | lra].
Qed.
