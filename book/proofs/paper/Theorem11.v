(** Theorem 11: no absolute constants will do, but those of Lemma 16 (eq. A.2) will. *)
From VRM Require Import Problem Finite.

(** ** The counterexample: one toss of a coin, with a vicinity that halves every loss *)

(** [Unused] only completes the square, since a domain is a product. *)
Inductive outcome := Heads | Tails | Outside | Unused.

Definition outcomes : domain.
Proof.
  refine {| point := outcome;
            x_of z := match z with Outside | Unused => 1 | _ => 0 end;
            y_of z := match z with Tails | Unused => 1 | _ => 0 end |}.
  - intros [] [] Hx Hy; reflexivity || lra.
  - intros [] []; (now exists Heads) || (now exists Tails) || (now exists Outside)
      || (now exists Unused).
Defined.

(** The call [true] is heads. A wrong call costs [stake], and at [Outside] no call is wrong. *)
Definition one_toss stake : problem outcomes := {|
  truth := coin Heads Tails;
  vicinity z := coin z Outside;
  class := bool;
  loss call z := match call, z with true, Tails | false, Heads => stake | _, _ => 0 end;
  low := 0;
  high := 1 |}.

Section OneToss.
  Context (stake : R) (Hstake : 0 < stake <= 1).
  Let p := one_toss stake.

  Definition best_call s : bool :=
    if Rle_dec (vicinal_risk p s true) (vicinal_risk p s false) then true else false.

  Lemma one_toss_is_small : small_problem p.
  Proof.
    split; [| repeat split].
    - split; [exact (inhabits true) |]. split; [cbn; lra |]. intros [] []; cbn; lra.
    - apply coin_finite.
    - intro. apply coin_finite.
    - exists [true; false]. intros []; cbn; tauto.
  Qed.

  Lemma best_call_is_VRM s : is_chosen_by_VRM p s (best_call s).
  Proof. intros []; unfold best_call; destruct Rle_dec; lra. Qed.

  Lemma one_toss_bias call : bias p call = stake / 4.
  Proof. destruct call; unfold bias, risk, phi; cbn; unfold coin; lra. Qed.

  Lemma one_toss_deviation z : deviation p [z] (best_call [z]) = stake / 4.
  Proof.
    unfold best_call. destruct Rle_dec as [Best | Best]; revert Best;
      unfold deviation, vicinal_risk, average, phi; destruct z; cbn; unfold coin; lra.
  Qed.

  Lemma one_toss_gap s : length s = 1%nat -> gap p s (best_call s) = stake / 2.
  Proof.
    destruct s as [| z [|]]; try discriminate. intros _.
    generalize (one_toss_bias (best_call [z])) (one_toss_deviation z).
    unfold gap, bias, deviation. lra.
  Qed.

  Lemma one_toss_meets_28 alpha :
    0 < alpha -> condition_28 p 1 best_call alpha (exp (stake / 4)) (stake / 4).
  Proof.
    intros Halpha t Ht. cbn [sample].
    rewrite (mean_ext _ _ (fun _ => exp (- t * (stake / 4))))
      by (intro; now rewrite one_toss_deviation).
    rewrite (finite_const (truth p) (coin_finite _ _)), <- exp_plus. apply exp_le.
    assert (Exponent : alpha / (1 + alpha) * (1 + alpha) = alpha) by (field; lra).
    assert (Power : Rpower t (alpha / (1 + alpha)) <= 1 + t) by (apply Rpower_le_linear; nra).
    nra.
  Qed.

  Lemma bias_is_never_negative :
    chance (sample (truth p) 1) (fun s => bias p (best_call s) < 0) = 0.
  Proof.
    unfold chance. rewrite (mean_ext _ _ (fun _ => 0)).
    - apply finite_const, sample_finite, coin_finite.
    - intro s. apply indicator_false. rewrite one_toss_bias. lra.
  Qed.
End OneToss.

Lemma small_tau_promises_a_chance c1 c2 alpha : 0 < c1 -> 0 < c2 -> 0 < alpha ->
  exists tau, 0 < tau <= 1 /\ 0 < bound_29 c1 c2 alpha tau.
Proof.
  intros Hc1 Hc2 Halpha. set (k := c1 / c2).
  assert (Hk : 0 < k) by now apply Rdiv_lt_0_compat.
  exists (exp (- (k / alpha))). repeat split.
  - apply exp_pos.
  - rewrite <- exp_0. apply exp_le. pose proof (Rdiv_lt_0_compat k alpha Hk Halpha). lra.
  - unfold bound_29, Rpower. rewrite ln_exp.
    replace (- alpha * - (k / alpha)) with k by (field; lra).
    assert (Log : ln c1 < c2 * exp k).
    { assert (Scale : c2 * k = c1) by (unfold k; field; lra).
      pose proof (ln_below c1 Hc1). pose proof (exp_ineq1_le k). nra. }
    rewrite <- (exp_ln c1 Hc1), <- exp_plus, <- exp_0. apply Rlt_Rminus, exp_increasing. lra.
Qed.

Theorem theorem_11_fails : ~ theorem_11.
Proof.
  intros (alpha & c1 & c2 & Halpha & Hc1 & Hc2 & Claim).
  destruct (small_tau_promises_a_chance c1 c2 alpha Hc1 Hc2 Halpha) as (tau & Htau & Promised).
  apply (Rlt_not_ge _ _ Promised). rewrite <- (bias_is_never_negative tau Htau).
  apply (Claim outcomes (one_toss tau) 1%nat (best_call tau) tau (exp (tau / 4)) (tau / 4));
    try lra.
  - exact (one_toss_is_small tau Htau).
  - lia.
  - apply exp_pos.
  - apply best_call_is_VRM.
  - intros s Hs. rewrite (one_toss_gap tau Htau s Hs). lra.
  - exact (one_toss_meets_28 tau Htau).
Qed.

(** ** The repair *)

(** The best t in Markov's inequality gives eq. A.2. *)
Lemma best_exponent alpha b2 tau : 0 < alpha -> 0 < b2 -> 0 < tau ->
  exists t, 0 < t /\
    t * tau - b2 * Rpower t (alpha / (1 + alpha))
    = - (Rpower alpha alpha * Rpower (b2 / (1 + alpha)) (1 + alpha)) * Rpower tau (- alpha).
Proof.
  intros Halpha Hb2 Htau. set (q := b2 / (1 + alpha)).
  assert (Hq : 0 < q) by (apply Rdiv_lt_0_compat; lra).
  set (k := alpha * q / tau). assert (Hk : 0 < k) by (apply Rdiv_lt_0_compat; nra).
  assert (Power : Rpower k alpha = Rpower alpha alpha * Rpower q alpha * Rpower tau (- alpha)).
  { unfold Rpower. rewrite <- !exp_plus. f_equal. unfold k, Rdiv.
    rewrite !ln_mult, ln_Rinv; auto using Rinv_0_lt_compat, Rmult_lt_0_compat. ring. }
  exists (Rpower k (1 + alpha)). split; [apply Rpower_pos |]. rewrite Rpower_mult.
  replace ((1 + alpha) * (alpha / (1 + alpha))) with alpha by (field; lra).
  rewrite !Rpower_plus, !Rpower_1, Power by assumption. unfold k, q. field. lra.
Qed.

(** By Lemma 16 the deviation is likely to exceed tau, and so the gap. *)
Theorem theorem_11_repaired_holds : theorem_11_repaired.
Proof.
  intros Z p N learn tau alpha b1 b2
    (Hp & _ & Htau & Halpha & _ & Hb2 & Hdeviation & Capped & Laplace) c2.
  destruct (best_exponent alpha b2 tau Halpha Hb2 Htau) as (t & Ht & Best).
  apply with_probability_weaken with (fun s => - deviation p s (learn s) < - tau).
  - apply (chernoff _ (truth_probability p Hp) N (fun s => - deviation p s (learn s)) t);
      [exact (bounded_opp _ Hdeviation) | exact Ht |].
    rewrite (sample_ext _ N _ (fun s => exp (- t * deviation p s (learn s))))
      by (intros; f_equal; ring).
    apply (Rle_trans _ _ _ (Laplace t Ht)). right. rewrite Rmult_assoc, <- exp_plus.
    do 2 f_equal. unfold c2. lra.
  - intros s Hs%Capped. unfold gap, bias, deviation in *. lra.
Qed.
