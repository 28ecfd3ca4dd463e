(** Vectors of fair signs, and McDiarmid's inequality for them. *)
From VRM Require Export Finite.
From VRM Require Import Suprema.

(** ** Signs *)

Definition fair_signs n : law (list R) := sample (coin 1 (-1)) n.
Definition all_signs := Forall (fun e => e = 1 \/ e = -1).

Lemma fair_signs_finite n : finite (fair_signs n).
Proof. apply sample_finite, coin_finite. Qed.

#[export] Hint Extern 1 (bounded_measurable _) =>
  lazymatch goal with |- bounded_measurable (fun w => fair_signs ?n (@?f w)) =>
    refine (bounded_finite_mean _ (fair_signs_finite n) f _); measurable
  end : measurable.

Lemma fair_signs_step n F :
  fair_signs (S n) F = fair_signs n (fun signs => / 2 * (F (1 :: signs) + F (-1 :: signs))).
Proof.
  rewrite (finite_scale _ (fair_signs_finite n)), (finite_plus _ (fair_signs_finite n)).
  apply Rmult_comm.
Qed.

Lemma fair_signs_le n : forall F G,
  (forall signs, all_signs signs -> F signs <= G signs) -> fair_signs n F <= fair_signs n G.
Proof.
  induction n as [| n IH]; intros F G Le; [apply Le; constructor |].
  rewrite !fair_signs_step. apply IH. intros signs Signs.
  apply Rmult_le_compat_l; [lra |]. apply Rplus_le_compat; apply Le; constructor; auto.
Qed.

(** Flipping one sign moves F by at most c. *)
Definition flips_by (F : list R -> R) c :=
  forall before after, - c <= F (before ++ 1 :: after) - F (before ++ -1 :: after) <= c.

Lemma two_point_mgf t c x y : - (2 * c) <= x - y <= 2 * c ->
  / 2 * (exp (t * x) + exp (t * y)) <= exp (t ^ 2 * c ^ 2 / 2) * exp (t * (/ 2 * (x + y))).
Proof.
  intros Close. set (h := t * (y - x)).
  apply Rle_trans with (exp (t * x) * exp (/ 2 * h + h ^ 2 / 8)).
  - replace (t * y) with (t * x + h) by (unfold h; ring). rewrite (exp_plus (t * x)).
    pose proof (bernoulli_mgf (/ 2) h ltac:(lra)). pose proof (exp_pos (t * x)). nra.
  - rewrite <- !exp_plus. apply exp_le. unfold h.
    assert (Square : (y - x) ^ 2 <= 4 * c ^ 2) by nra.
    apply (Rmult_le_compat_l _ _ _ (pow2_ge_0 t)) in Square. lra.
Qed.

Theorem signs_mgf t c n : forall F, flips_by F (2 * c) ->
  fair_signs n (fun signs => exp (t * F signs))
  <= exp (t * fair_signs n F + INR n * (t ^ 2 * c ^ 2 / 2)).
Proof.
  induction n as [| n IH]; intros F Flips; [apply exp_le; cbn; lra |].
  rewrite !fair_signs_step, S_INR. eapply Rle_trans.
  { apply fair_signs_le. intros signs _. exact (two_point_mgf t c _ _ (Flips [] signs)). }
  cbn [app]. rewrite (finite_scale _ (fair_signs_finite n)). eapply Rle_trans.
  - apply Rmult_le_compat_l; [apply exp_nonneg |].
    apply (IH (fun signs => / 2 * (F (1 :: signs) + F (-1 :: signs)))). intros before after.
    generalize (Flips (1 :: before) after) (Flips (-1 :: before) after). cbn [app]. lra.
  - rewrite <- exp_plus. apply exp_le. lra.
Qed.

(** ** Signed sums *)

Section SignedSums.
  Context {Z : Type}.
  Implicit Types (f h : Z -> R) (s : list Z).

  Lemma dot_nil weights f : dot weights [] f = 0.
  Proof. now destruct weights. Qed.

  Lemma dot_flips f c s :
    0 <= c -> (forall z, - c <= f z <= c) -> flips_by (fun signs => dot signs s f) (2 * c).
  Proof.
    intros Hc Range. induction s as [| z s IH]; intros before after; [rewrite !dot_nil; lra |].
    destruct before as [| e before]; cbn [app]; rewrite !dot_cons.
    - pose proof (Range z). lra.
    - pose proof (IH before after) as Rest. cbv beta in Rest. lra.
  Qed.

  Lemma mean_signed_sum f s : fair_signs (length s) (fun signs => dot signs s f) = 0.
  Proof.
    induction s as [| z s IH]; [reflexivity |]. cbn [length]. rewrite fair_signs_step, <- IH.
    apply mean_ext. intro signs. rewrite !dot_cons. lra.
  Qed.

  Lemma dot_close f h s : forall signs, all_signs signs ->
    dot signs s f <= dot signs s h + sum s (fun z => Rabs (f z - h z)).
  Proof.
    induction s as [| z s IH]; intros signs Signs; [rewrite !dot_nil, sum_nil; lra |].
    destruct Signs as [| e signs Sign Signs].
    - apply (Rle_trans _ (0 + 0)); [cbn; lra |].
      apply Rplus_le_compat_l, sum_nonneg. intros. apply Rabs_pos.
    - rewrite !dot_cons, sum_cons. pose proof (IH signs Signs).
      pose proof (proj1 (Rabs_range (f z - h z) _) (Rle_refl _)). destruct Sign as [-> | ->]; lra.
  Qed.
End SignedSums.
