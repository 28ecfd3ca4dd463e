(** The losses of a problem, shifted into [-B/2, B/2], and the gap in terms of them. *)
From VRM Require Export Problem Symmetrisation.

Definition centre {Z W} (p : problem Z) (F : class p -> W -> R) f w :=
  F f w - (low p + high p) / 2.

Lemma dot_shift {Z} (f : Z -> R) k weights : forall s, length s = length weights ->
  dot weights s (fun z => f z - k) = dot weights s f - sum weights (fun w => w) * k.
Proof.
  induction weights as [| w weights IH]; intros [| z s] Length; try discriminate; [cbn; ring |].
  rewrite !dot_cons, sum_cons, IH by now injection Length. ring.
Qed.

Lemma covers_centre {Z} (p : problem Z) (F : class p -> Z -> R) radius s centres :
  covers F radius s centres -> covers (centre p F) radius s centres.
Proof.
  intros Cover f. destruct (Cover f) as (h & Member & Close). exists h. split; [exact Member |].
  revert Close. apply Rle_trans, average_le. intros z _. right. f_equal. unfold centre. ring.
Qed.

Section Centring.
  Context {Z : space} (p : problem Z) (Hp : measurable_problem p).
  Let HP := truth_probability p Hp.

  Lemma mean_centre (F : class p -> Z -> R) f : bounded_measurable (F f) ->
    truth p (centre p F f) = truth p (F f) - (low p + high p) / 2.
  Proof.
    intros HF. unfold centre. now rewrite (mean_minus _ HP), (mean_const _ HP) by measurable.
  Qed.

  Lemma centre_is_centred {W} (F : class p -> W -> R) :
    (forall f w, low p <= F f w <= high p) -> centred_class (centre p F) (B p / 2).
  Proof.
    intros Range. split; [exact (class_inhabited p Hp) | pose proof (B_positive p Hp); lra |].
    intros f w. pose proof (Range f w). unfold centre, B. lra.
  Qed.

  Lemma centre_is_regular (F : class p -> Z -> R) :
    (forall f, bounded_measurable (F f)) -> (forall f z, low p <= F f z <= high p) ->
    measurable_suprema (truth p) F -> regular_class (truth p) (centre p F) (B p / 2).
  Proof.
    intros HF Range Suprema.
    split; [exact HP | exact (centre_is_centred F Range) | unfold centre; measurable |].
    intros c weights. set (shift := - (c + sum weights (fun w => w)) * ((low p + high p) / 2)).
    apply (statistic_ext _
      (fun s => 1 * sup (fun f => c * truth p (F f) + dot weights s (F f)) + shift)).
    - intros s Length. rewrite <- sup_affine; [| exact (class_inhabited p Hp) | | lra].
      + apply sup_ext. intro f. rewrite (mean_centre F f (HF f)). unfold centre, shift.
        rewrite (dot_shift _ _ _ s Length). ring.
      + destruct (uniform_bound _ F _ _ HP HF Range c weights) as [k Bound].
        exists k. intro f. apply Bound.
    - exact (bounded_plus _ _ (bounded_times _ _ (bounded_const 1) (Suprema c weights))
        (bounded_const shift)).
  Qed.
End Centring.

Section SmoothedClass.
  Context {Z : space} (p : problem Z) (Hp : regular_problem p).

  Lemma smoothed_is_regular : regular_class (truth p) (centre p (phi p)) (B p / 2).
  Proof.
    destruct Hp as [Measurable Suprema]. exact (centre_is_regular p Measurable _
      (phi_measurable p Measurable) (phi_range p Measurable) Suprema).
  Qed.

  (** Eq. H.1. *)
  Lemma gap_by_total_deviation N s margin : (0 < N)%nat -> length s = N ->
    total_deviation (truth p) (centre p (phi p)) s <= INR N * margin ->
    forall f, gap p s f <= Omega p + margin.
  Proof.
    intros HN%lt_0_INR Length Small f. pose proof (proj1 Hp) as Measurable.
    eapply Rle_trans; [exact (gap_le p Measurable s f) |].
    apply Rplus_le_compat_l, (Rmult_le_reg_l _ _ _ HN). revert Small. apply Rle_trans.
    eapply Rle_trans;
      [right | exact (le_sup _ (deviations_bounded_above _ _ _ smoothed_is_regular s) f)].
    cbv beta. rewrite (mean_centre p Measurable _ f (phi_measurable p Measurable f)).
    unfold centre, deviation, vicinal_risk, average. rewrite sum_minus, sum_const, sum_minus.
    rewrite sum_const. unfold size. rewrite Length. change (fun z => phi p f z) with (phi p f).
    field. lra.
  Qed.
End SmoothedClass.
