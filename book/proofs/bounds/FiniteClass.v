(** R1: Hoeffding's inequality for each member, and a union bound. *)
From VRM Require Import Problem.

Section OneMember.
  Context {Z : space} (p : problem Z) (N : nat) (delta shares : R).
  Hypotheses (Hp : measurable_problem p) (HN : (0 < N)%nat).
  Hypotheses (Hdelta : 0 < delta < 1) (Hshares : 1 <= shares).

  Definition margin := B p * sqrt (ln (shares / delta) / (2 * INR N)).

  Let share_range : 0 < delta / shares < 1.
  Proof. assert (delta / shares * shares = delta) by (field; lra). nra. Qed.

  Let margin_is : margin = B p * sqrt (ln (1 / (delta / shares)) / (2 * INR N)).
  Proof. unfold margin. do 4 f_equal. field. lra. Qed.

  Lemma deviation_above f :
    with_probability (truth p) N (1 - delta / shares) (fun s => - margin <= deviation p s f).
  Proof.
    pose proof (B_positive p Hp) as HB. rewrite margin_is. unfold B in *.
    eapply with_probability_weaken.
    - apply (hoeffding _ (truth_probability p Hp) N (phi p f) (low p) (high p));
        [measurable | lra | apply (phi_range p Hp) | exact HN | exact share_range].
    - unfold deviation, vicinal_risk. cbv beta. intros. lra.
  Qed.

  Lemma deviation_below f :
    with_probability (truth p) N (1 - delta / shares) (fun s => deviation p s f <= margin).
  Proof.
    pose proof (B_positive p Hp) as HB. pose proof (truth_probability p Hp) as HP.
    rewrite margin_is. unfold B in *. eapply with_probability_weaken.
    - apply (hoeffding _ HP N (fun z => -1 * phi p f z) (- high p) (- low p));
        [measurable | lra | | exact HN | exact share_range].
      intro z. pose proof (phi_range p Hp f z). lra.
    - intros s _. unfold deviation, vicinal_risk, average.
      rewrite sum_scale, (mean_scale _ HP) by measurable. lra.
  Qed.

  Lemma deviations_below members :
    with_probability (truth p) N (1 - size members * (delta / shares))
      (fun s => forall f, In f members -> deviation p s f <= margin).
  Proof. exact (union_bound _ (truth_probability p Hp) N members _ _ deviation_below). Qed.
End OneMember.

Theorem finite_class_bound_holds : finite_class_bound.
Proof.
  intros Z p members N delta Hp All HN Hdelta.
  destruct (class_inhabited p Hp) as [f0]. pose proof (size_at_least_one _ _ (All f0)) as Size.
  pose proof (deviations_below p N delta _ Hp HN Hdelta Size members) as Small.
  replace (size members * _) with delta in Small by (field; lra).
  apply (with_probability_weaken _ _ _ _ _ Small). intros s _ H f.
  pose proof (H f (All f)). pose proof (gap_le p Hp s f). unfold margin in *. lra.
Qed.

Theorem excess_risk_bound_holds : excess_risk_bound.
Proof.
  intros Z p members rival N delta Hp All HN Hdelta.
  assert (Size : 1 <= size members + 1) by (pose proof (size_at_least_one _ _ (All rival)); lra).
  pose proof (with_probability_both _ (truth_probability p Hp) N _ _ _ _
    (deviations_below p N delta _ Hp HN Hdelta Size members)
    (deviation_above p N delta _ Hp HN Hdelta Size rival)) as Small.
  replace (size members * _ + _) with delta in Small by (field; lra).
  apply (with_probability_weaken _ _ _ _ _ Small). intros s _ [Below Above] f Chosen.
  pose proof (Below f (All f)). pose proof (gap_le p Hp s f). pose proof (Chosen rival).
  unfold margin, gap, bias, deviation in *. lra.
Qed.
