(** The proof of [checked], the list at the end of Statements.v. *)
From VRM Require Import Statements.
From VRM.probability Require Import Suprema.
From VRM.paper Require Import Ghosts Covers Theorem4 Theorem6 Lemma7 Theorem8 Theorem11 Lemma14.
From VRM.bounds Require Import FiniteClass Covering CorrectedTheorem8 Rademacher RademacherOnDraws.
From VRM.bounds Require Import HeldOut Betting Capacity.
From VRM.examples Require Import Examples ThresholdExamples.

Theorem everything : checked.
Proof.
  unfold checked. repeat match goal with |- _ /\ _ => split end.
  - exact theorem_4_fails.
  - exact theorem_6_upper_limit_fails.
  - exact theorem_6_lower_limit_fails.
  - exact lemma_7_fails.
  - exact theorem_8_fails.
  - exact corollary_9_fails.
  - exact theorem_11_fails.
  - exact theorem_11_repaired_holds.
  - exact lemma_14_fails.
  - exact lemma_14_repaired_holds.
  - exact finite_class_bound_holds.
  - exact excess_risk_bound_holds.
  - exact covering_bound_holds.
  - exact observed_covering_bound_holds.
  - exact corrected_theorem_8_holds.
  - exact rademacher_bound_holds.
  - exact rademacher_bound_on_draws_holds.
  - exact held_out_bound_holds.
  - exact betting_bound_holds.
  - exact capacity_bound_holds.
  - exact matchings_exist_holds.
  - exact smallest_covers_exist_holds.
  - exact suprema_are_often_measurable_holds.
  - exact example_for_R1_holds.
  - exact example_for_R2_R2b_R3_holds.
  - exact example_for_R10_holds.
  - exact example_for_R12_holds.
  - exact example_for_R16_holds.
  - exact example_for_theorem_11_holds.
  - exact example_for_lemma_14_holds.
Qed.
