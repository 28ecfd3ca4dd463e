(** Both limits of Theorem 6 are false.

    The space is the points 0, 1/2 and 1 of the x axis, and the class holds the losses 0 and x.
    The sample is one point.

    Upper limit: there is no smoothing, lambda is 1 and xi is 1/2. The losses agree on the sample,
    at 0, and differ by 1 on its ghost, at 1. So they need one centre, and their differences two.

    Lower limit: the vicinity moves a point to 0 half of the time, lambda is 1/2 and xi is 1/4. The
    sample is at 1 and its ghost at 1/2, so both differences vanish. They need one centre, and the
    losses two. *)
From VRM Require Import TwoLosses.

Inductive mark := AtZero | AtHalf | AtOne.

Local Definition position z := match z with AtZero => 0 | AtHalf => 1 / 2 | AtOne => 1 end.

Local Definition marks : domain.
Proof.
  refine {| point := mark; x_of := position; y_of := fun _ => 0 |}.
  - abstract (intros [] []; simpl; intros; reflexivity || lra).
  - intros z z'. now exists z.
Defined.

(** The theorem does not mention the true law. This one can give every sample that we use. *)
Local Definition any_mark : law marks := fun f => coin AtZero AtHalf (fun z => coin z AtOne f).

Local Definition on_marks (V : marks -> law marks) := zero_or any_mark V position.

Lemma on_marks_small V : (forall z, finite (V z)) -> small_problem (on_marks V).
Proof.
  intros HV. apply zero_or_small; [exact HV | | intros []; simpl; lra].
  exact (finite_mixture _ (coin_finite _ _) _ (fun z => coin_finite z AtOne)).
Qed.

Theorem theorem_6_upper_limit_fails : ~ theorem_6_upper_limit.
Proof.
  intros Claim. pose (V (z : marks) := dirac_law z).
  assert (HV : forall z, finite (V z)) by exact dirac_finite.
  assert (Lipschitz : lipschitz (on_marks V) 1).
  { apply zero_or_lipschitz; [exact HV |]. intro z. now rewrite Rmult_1_l; right. }
  destruct (Claim marks _ 1 (1 / 2) [AtZero] [AtOne] (on_marks_small V HV) Lipschitz)
    as (paired & Matched & Limit); [lra | lra | discriminate | reflexivity |].
  rewrite (matched_repeat (Z := marks) AtZero AtOne 1 paired Matched) in Limit.
  unfold on_marks in Limit. rewrite cover_of_losses, cover_of_differences in Limit by (auto; lra).
  cbn [repeat] in Limit. rewrite !average_singleton in Limit. unfold V, dirac_law in Limit.
  cbn [position] in Limit. rewrite !Rabs_pos_eq, indicator_true, indicator_false in Limit; lra.
Qed.

Theorem theorem_6_lower_limit_fails : ~ theorem_6_lower_limit.
Proof.
  intros Claim. pose (V (z : marks) := coin z AtZero).
  assert (HV : forall z, finite (V z)) by (intro; apply coin_finite).
  assert (Lipschitz : lipschitz (on_marks V) (1 / 2)).
  { apply zero_or_lipschitz; [exact HV |]. unfold V, coin.
    intros []; simpl; rewrite !Rabs_pos_eq; lra. }
  destruct (Claim marks _ (1 / 2) (1 / 4) [AtOne] [AtHalf] (on_marks_small V HV) Lipschitz)
    as (paired & Matched & Limit); [lra | lra | discriminate | reflexivity |].
  rewrite (matched_repeat (Z := marks) AtOne AtHalf 1 paired Matched) in Limit.
  unfold on_marks in Limit. rewrite cover_of_losses, cover_of_differences in Limit by (auto; lra).
  cbn [repeat] in Limit. rewrite !average_singleton in Limit. unfold V, coin in Limit.
  cbn [position] in Limit. rewrite !Rabs_pos_eq, indicator_true, indicator_false in Limit; lra.
Qed.
