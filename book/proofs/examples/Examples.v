(** Uniform data meet the hypotheses of R10, R12, R16 and the repaired Theorem 11 and Lemma 14. *)
From VRM Require Import Problem Steps.

Definition in_left_half (z : line) : bool := if Rle_dec z (1 / 2) then true else false.

Lemma by_halves (f : bool -> R) z : f (in_left_half z) = step (1 / 2) (f true) (f false) z.
Proof.
  unfold in_left_half. destruct Rle_dec as [Left | Right];
    destruct (step_cases (1 / 2) (f true) (f false) z) as [[Side ->] | [Side ->]]; lra.
Qed.

Lemma halves_measurable (f : bool -> R) : bounded_measurable (fun z => f (in_left_half z)).
Proof. exact (bounded_ext _ _ (fun z => eq_sym (by_halves f z)) (step_measurable _ _ _)). Qed.

Lemma mean_of_halves (f : bool -> R) :
  uniform (fun z => f (in_left_half z)) = (f true + f false) / 2.
Proof. rewrite (mean_ext uniform _ _ (by_halves f)), mean_step; lra. Qed.

Lemma halves_vary (f : bool -> R) :
  f true <> f false -> varies uniform (fun z => f (in_left_half z)).
Proof.
  intros Differ. unfold varies. rewrite (mean_of_halves f), (mean_of_halves (fun b => f b ^ 2)).
  pose proof (Rsqr_pos_lt (f true - f false) ltac:(lra)) as Square. unfold Rsqr in Square. lra.
Qed.

(** A classifier that errs on the left half of the interval. *)
Theorem example_for_R10_holds : example_for_R10.
Proof.
  set (error b := indicator (b = true)).
  exists line, uniform, in_left_half.
  split; [exact uniform_probability |]. split; [exact (halves_measurable error) |].
  apply (halves_vary error). unfold error. rewrite indicator_true, indicator_false by easy. lra.
Qed.

(** The 0-1 loss of the same classifier. *)
Theorem example_for_R12_holds : example_for_R12.
Proof.
  exists line, uniform, (below (1 / 2)), 1. split; [| apply below_varies; lra].
  split; [exact uniform_probability |]. split; [intro; apply indicator_range |].
  intro floor. cbv zeta. split; [measurable |].
  apply (mean_le _ uniform_probability); [measurable | measurable | intro; apply Rmax_r].
Qed.

(** ** R16

    The label of a point is its half of the interval, and its vicinity is uniform on that half. *)

Definition half_density (half half' : bool) := if Bool.eqb half half' then 2 else 0.
Definition same_half (x : pairs line line) :=
  half_density (in_left_half (fst x)) (in_left_half (snd x)).

Lemma same_half_measurable : bounded_measurable same_half.
Proof.
  pose proof (halves_measurable (half_density true)) as Left.
  pose proof (halves_measurable (half_density false)) as Right.
  apply (bounded_ext _ _ (fun x : pairs line line => eq_sym
    (by_halves (fun half => half_density half (in_left_half (snd x))) (fst x)))).
  apply (bounded_after _ (fun x : pairs line line => snd x)) in Left, Right; [| measurable ..].
  unfold step. measurable.
Qed.

Lemma same_half_capacity : has_capacity uniform same_half 2.
Proof.
  split; [exact uniform_probability |]. split; [exact same_half_measurable |].
  unfold same_half. cbn [fst snd]. split; [| split]; intro z.
  - intro v. unfold half_density. destruct Bool.eqb; lra.
  - rewrite (mean_of_halves (half_density _)). destruct in_left_half; cbn; lra.
  - rewrite (mean_of_halves (fun half => half_density (in_left_half z) half ^ 2)).
    destruct in_left_half; cbn; lra.
Qed.

Theorem example_for_R16_holds : example_for_R16.
Proof.
  exists line, line, uniform, (fun z => Nat.b2n (in_left_half z)), uniform, same_half, 2, 0.
  split; [exact uniform_probability |]. split; [split |].
  - intro z. destruct in_left_half; cbn; lia.
  - intro y. exact (halves_measurable (fun half => indicator (Nat.b2n half = y))).
  - split; [exact same_half_capacity |]. split.
    + apply (halves_vary (fun half => INR (Nat.b2n half))). cbn. lra.
    + apply (halves_vary (fun half => half_density half (in_left_half 0))).
      destruct in_left_half; cbn; lra.
Qed.

(** ** Theorem 11

    After one point, call the half in which the next will fall. The call [true] is the left half.
    Half of the time the vicinity moves to the point 2, where both calls are wrong. So on [0, 1]
    the chosen call has the gap 0, the deviation 1/4 and the bias -1/4. *)

Definition wrong_call (call : bool) (z : line) :=
  if call then 1 - below (1 / 2) z else 1 - (below 1 z - below (1 / 2) z).

Definition calling : problem line := {|
  truth := uniform;
  vicinity z := coin z (2 : line);
  class := bool;
  loss := wrong_call;
  low := 0;
  high := 1 |}.

Definition chosen_call s : bool :=
  if Rle_dec (vicinal_risk calling s true) (vicinal_risk calling s false) then true else false.

Lemma wrong_call_measurable call : bounded_measurable (wrong_call call).
Proof. destruct call; unfold wrong_call; measurable. Qed.
#[local] Hint Resolve wrong_call_measurable : measurable.

Lemma calling_phi call z : phi calling call z = 1 / 2 + 1 / 2 * wrong_call call z.
Proof.
  assert (Wrong : wrong_call call 2 = 1).
  { unfold wrong_call, below. rewrite !indicator_false by lra. destruct call; lra. }
  change ((wrong_call call z + wrong_call call 2) / 2 = 1 / 2 + 1 / 2 * wrong_call call z). lra.
Qed.

Lemma calling_measurable : measurable_problem calling.
Proof.
  split; [| split; [| split; [| split]]].
  - split; [exact (inhabits true) |]. split; [exact Rlt_0_1 |]. intros call z.
    change (0 <= wrong_call call z <= 1). unfold wrong_call, below.
    by_cases (z <= 1 / 2); by_cases (z <= 1); destruct call; lra.
  - exact uniform_probability.
  - intro z. exact (coin_probability z 2).
  - exact wrong_call_measurable.
  - intro call. apply (bounded_ext _ _ (fun z => eq_sym (calling_phi call z))). measurable.
Qed.

Lemma mean_wrong_call call : uniform (wrong_call call) = 1 / 2.
Proof.
  pose proof uniform_probability as HU.
  destruct call; unfold wrong_call; rewrite !(mean_minus _ HU) by measurable;
    rewrite (mean_const _ HU), !mean_below; lra.
Qed.

Lemma chosen_vicinal_risk z : vicinal_risk calling [z] (chosen_call [z]) = step 1 (1 / 2) 1 z.
Proof.
  unfold chosen_call. destruct Rle_dec as [Best | Best]; revert Best;
    unfold vicinal_risk, average; rewrite !sum_cons, !sum_nil, size_cons, size_nil, !calling_phi;
    unfold step, wrong_call, below; by_cases (z <= 1 / 2); by_cases (z <= 1); lra.
Qed.

Lemma chosen_deviation z : deviation calling [z] (chosen_call [z]) = step 1 (1 / 4) (- 1 / 4) z.
Proof.
  pose proof uniform_probability as HU. unfold deviation. change (truth calling) with uniform.
  rewrite chosen_vicinal_risk, (mean_ext uniform _ _ (calling_phi _)).
  rewrite (mean_plus _ HU), (mean_const _ HU), (mean_scale _ HU) by measurable.
  rewrite mean_wrong_call. unfold step. lra.
Qed.

Lemma chosen_gap s : length s = 1%nat -> gap calling s (chosen_call s) <= 0.
Proof.
  destruct s as [| z [|]]; try discriminate. intros _. unfold gap.
  rewrite chosen_vicinal_risk. change (risk calling ?call) with (uniform (wrong_call call)).
  rewrite mean_wrong_call. destruct (step_cases 1 (1 / 2) 1 z) as [[_ ->] | [_ ->]]; lra.
Qed.

Lemma calling_meets_28 : condition_28 calling 1 chosen_call 1 (exp 1) 1.
Proof.
  intros t Ht. cbn [sample]. change (truth calling) with uniform.
  rewrite (mean_ext uniform _ (step 1 (exp (- t * (1 / 4))) (exp (- t * (- 1 / 4))))).
  - rewrite mean_step by lra. replace (1 / (1 + 1)) with (/ 2) by lra.
    rewrite (Rpower_sqrt t Ht), <- exp_plus.
    enough (exp (- t * (1 / 4)) <= exp (1 + - (1) * sqrt t)) by lra. apply exp_le.
    pose proof (sqrt_sqrt t ltac:(lra)). pose proof (pow2_ge_0 (sqrt t - 2)). lra.
  - intro z. rewrite chosen_deviation. apply (after_step (fun d => exp (- t * d))).
Qed.

(** With tau = 1/8, eq. 29 promises the chance 1 - 1/e. *)
Theorem example_for_theorem_11_holds : example_for_theorem_11.
Proof.
  exists line, calling, 1%nat, chosen_call, (/ 8), (exp 1), 1. split; [| split].
  - pose proof (exp_pos 1). split; [exact calling_measurable |]. split; [lia |].
    do 4 (split; [lra |]). split; [| split].
    + apply (bounded_ext _ _ (fun w : pairs line line => eq_sym (chosen_deviation (fst w)))).
      measurable.
    + intros s Hs%chosen_gap. lra.
    + exact calling_meets_28.
  - intros s []; unfold chosen_call; destruct Rle_dec; lra.
  - unfold bound_29. rewrite Rpower_Ropp, Rpower_1, Rinv_inv, <- exp_plus by lra.
    apply Rlt_Rminus. rewrite <- exp_0 at 3. apply exp_increasing. lra.
Qed.

(** ** Lemma 14

    Coins with the different chances 1/2, 1/3, 1/4 and so on. *)

Theorem example_for_lemma_14_holds : example_for_lemma_14.
Proof.
  set (q n := / (INR n + 2)).
  assert (Hq : forall n, 0 < q n < 1).
  { intro n. pose proof (pos_INR n).
    assert (Inverse : q n * (INR n + 2) = 1) by (unfold q; field; lra). nra. }
  exists line, uniform, (fun n => below (q n)), (fun n => - q n), (fun n => 1 - q n).
  split; [exact uniform_probability |]. split; [intro; apply below_measurable |]. split.
  - intros N HN. split; [exact HN |]. split; [intro; lra |]. intros n z.
    pose proof (Hq n). rewrite mean_below by lra. unfold below. by_cases (z <= q n); lra.
  - intro n. exact (below_varies _ (Hq n)).
Qed.
