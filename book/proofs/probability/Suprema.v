(** Suprema are measurable for a countable class, and for any class on a countable space. *)
From VRM Require Import Problem Sequences.

Lemma bounded_countable_sup {Z : space} {I} (f : I -> Z -> R) a b : countable I ->
  (forall i, bounded_measurable (f i)) -> (forall i z, a <= f i z <= b) ->
  bounded_measurable (fun z => sup (fun i => f i z)).
Proof.
  intros [member All] Hf Range. apply (range_bounded _ a b).
  - apply (measurable_least_upper_bound (fun n => f (member n))).
    + intro n. exact (proj1 (Hf (member n))).
    + intros n z. apply (sup_spec (fun i => f i z) b). intro. apply Range.
    + intros z c Upper. apply (sup_spec (fun i => f i z) c (member O)).
      intro i. destruct (All i) as [n <-]. apply Upper.
  - intro z. apply sup_range; [exact (inhabits (member O)) | intro; apply Range].
Qed.

(** ** Countable spaces *)

(** Every bounded function is measurable. *)
Definition discrete (Z : space) :=
  forall (f : Z -> R) a b, (forall z, a <= f z <= b) -> bounded_measurable f.

Lemma discrete_by_scaling (Z : space) :
  (forall f : Z -> R, (forall z, 0 <= f z <= 1) -> bounded_measurable f) -> discrete Z.
Proof.
  intros Unit f a b Range. pose proof (Range (some_point Z)) as Ordered.
  set (scaled z := (f z - a) / (b - a + 1)).
  assert (Undo : forall z, a + (b - a + 1) * scaled z = f z) by (intro; unfold scaled; field; lra).
  assert (Hscaled : bounded_measurable scaled).
  { apply Unit. intro z. specialize (Undo z). specialize (Range z). nra. }
  apply (bounded_ext _ _ Undo). measurable.
Qed.

(** A function of (z, w) is the supremum of countably many slices, each with one value of z. *)
Lemma discrete_pairs (Z W : space) :
  countable Z -> discrete Z -> discrete W -> discrete (pairs Z W).
Proof.
  intros Countable HZ HW f a b Range.
  set (slice (z : Z) (x : pairs Z W) := a + indicator (fst x = z) * (f (z, snd x) - a)).
  assert (Below : forall z x, a <= slice z x <= f x).
  { intros z [y w]. unfold slice. cbn [fst snd]. pose proof (Range (y, w)).
    destruct (indicator_cases (y = z)) as [[<- ->] | [_ ->]]; lra. }
  apply (bounded_ext (fun x => sup (fun z => slice z x))).
  - intros [z w].
    assert (Attained : slice z (z, w) = f (z, w)).
    { unfold slice. cbn [fst snd]. rewrite indicator_true by reflexivity. ring. }
    pose proof (sup_spec (fun y => slice y (z, w)) _ z (fun y => proj2 (Below y (z, w)))) as Sup.
    cbv beta in Sup. lra.
  - apply (bounded_countable_sup slice a b Countable).
    + intro z. apply bounded_plus; [apply bounded_const | apply bounded_times].
      * apply (bounded_after (fun y => indicator (y = z)) (fun x : pairs Z W => fst x));
          [| measurable].
        apply (HZ _ 0 1). intro. apply indicator_range.
      * apply (bounded_after (fun w => f (z, w) - a) (fun x : pairs Z W => snd x)); [| measurable].
        apply (HW _ 0 (b - a)). intro w. pose proof (Range (z, w)). lra.
    + intros z x. pose proof (Below z x). pose proof (Range x). lra.
Qed.

Lemma discrete_tuples (Z : space) n : countable Z -> discrete Z -> discrete (tuples Z n).
Proof.
  intros Countable HZ. induction n as [| n IH]; [exact HZ |].
  exact (discrete_pairs Z _ Countable HZ IH).
Qed.

(** ** Weighted sums over a sample *)

Lemma dot_bound {Z} weights (f : Z -> R) m : 0 <= m -> (forall z, Rabs (f z) <= m) ->
  forall s, Rabs (dot weights s f) <= sum weights Rabs * m.
Proof.
  intros Hm Bound. induction weights as [| w weights IH]; intro s.
  - change (Rabs 0 <= 0 * m). rewrite Rabs_R0. lra.
  - destruct s as [| z s].
    + change (dot _ [] f) with 0. rewrite Rabs_R0. apply Rmult_le_pos; [| exact Hm].
      apply sum_nonneg. intros. apply Rabs_pos.
    + rewrite dot_cons, sum_cons. eapply Rle_trans; [apply Rabs_triang |]. rewrite Rabs_mult.
      pose proof (IH s). pose proof (Bound z). pose proof (Rabs_pos w). nra.
Qed.

Section Family.
  Context {Z : space} {I : Type} (P : law Z) (F : I -> Z -> R) (a b : R).
  Hypotheses (HP : probability P) (HI : inhabited I).
  Hypotheses (HF : forall i, bounded_measurable (F i)) (Range : forall i z, a <= F i z <= b).

  Lemma uniform_bound c weights :
    exists m, forall i s, - m <= c * P (F i) + dot weights s (F i) <= m.
  Proof.
    set (m := Rabs a + Rabs b).
    assert (Hm : 0 <= m) by (apply Rplus_le_le_0_compat; apply Rabs_pos).
    assert (Within : forall x, a <= x <= b -> Rabs x <= m).
    { intros x Hx. unfold m, Rabs. repeat destruct Rcase_abs; lra. }
    exists (Rabs c * m + sum weights Rabs * m). intros i s. apply Rabs_range.
    eapply Rle_trans; [apply Rabs_triang | apply Rplus_le_compat].
    - rewrite Rabs_mult. apply Rmult_le_compat_l; [apply Rabs_pos |].
      exact (Within _ (mean_range P HP _ a b (HF i) (Range i))).
    - exact (dot_bound weights (F i) m Hm (fun z => Within _ (Range i z)) s).
  Qed.

  Lemma countable_class_suprema : countable I -> measurable_suprema P F.
  Proof.
    intros Countable c weights. destruct (uniform_bound c weights) as [m Bound].
    apply (bounded_countable_sup (fun i w => c * P (F i) + dot weights (to_list _ w) (F i))
      (- m) m Countable).
    - intro i. exact (bounded_plus _ _ (bounded_const _)
        (bounded_dot _ _ _ (HF i) (random_to_list (length weights) _ map_identity) weights)).
    - intros i w. apply Bound.
  Qed.

  Lemma countable_space_suprema : countable Z -> discrete Z -> measurable_suprema P F.
  Proof.
    intros Countable HZ c weights. destruct (uniform_bound c weights) as [m Bound].
    apply (discrete_tuples Z _ Countable HZ _ (- m) m). intro w.
    apply (sup_range _ _ _ HI). intro i. apply Bound.
  Qed.
End Family.

Theorem suprema_are_often_measurable_holds : suprema_are_often_measurable.
Proof.
  intros Z p Hp Cases. pose proof (truth_probability p Hp) as HP.
  assert (Any : forall F : class p -> Z -> R, (forall f, bounded_measurable (F f)) ->
    (forall f z, low p <= F f z <= high p) -> measurable_suprema (truth p) F).
  { intros F HF Range. destruct Cases as [Countable | [Countable HZ%discrete_by_scaling]].
    - exact (countable_class_suprema _ F _ _ HP HF Range Countable).
    - exact (countable_space_suprema _ F _ _ HP (class_inhabited p Hp) HF Range Countable HZ). }
  split.
  - exact (Any _ (phi_measurable p Hp) (phi_range p Hp)).
  - exact (Any _ (loss_measurable p Hp) (loss_range p Hp)).
Qed.
