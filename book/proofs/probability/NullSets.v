(** A function that is not negative and has mean 0 is almost surely 0. *)
From Coq Require Import Reals.
From mathcomp Require Import all_ssreflect ssralg ssrnum.
From mathcomp.classical Require Import boolp classical_sets functions.
From mathcomp.analysis Require Import Rstruct reals ereal signed topology normedtype numfun.
From mathcomp.analysis Require Import measure lebesgue_measure lebesgue_integral.
From VRM Require Import Statements Lebesgue.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope classical_set_scope.
Local Open Scope ring_scope.
Local Notation RR := real_realType.

Lemma zero_mean_iff {Z : space} (mu : {measure set Z -> \bar RR}) (f : Z -> R) :
  mu setT = 1%E -> bounded_measurable f -> (forall z, Rle R0 (f z)) ->
  Rintegral mu setT f = R0 <-> ae_eq mu setT (fun z => (f z : RR)%:E) (cst 0%E).
Proof.
  move=> total bf nonneg; have mf := (EFin_measurable_fun _ _).2 bf.1.
  apply: iff_trans (ae_eq_integral_abs mu measurableT mf).
  rewrite (eq_integral (fun z => (f z : RR)%:E)); last first.
    by move=> z _; rewrite gee0_abs// lee_fin; exact/RleP/nonneg.
  by rewrite (integral_is_finite mu total _ bf); split=> [->|[]].
Qed.

Lemma zero_mean_transfer {Z : space} (P : law Z) (f g : Z -> R) : probability P ->
  bounded_measurable f -> (forall z, Rle R0 (f z)) ->
  bounded_measurable g -> (forall z, Rle R0 (g z)) ->
  (forall z, f z = R0 -> g z = R0) -> P f = R0 -> P g = R0.
Proof.
  move=> [mu [total E]] bf f0 bg g0 vanishes; rewrite !E//.
  move=> /(zero_mean_iff mu f total bf f0)[N [mN null covers]].
  apply/(zero_mean_iff mu g total bg g0); exists N; split=> // z /= nonzero.
  by apply: covers => /= /(_ I)[] /vanishes zero; apply: nonzero; rewrite zero.
Qed.
