(** The supremum of a sequence of measurable functions, restated from MathComp-Analysis. *)
From Coq Require Import Reals.
From mathcomp Require Import all_ssreflect ssralg ssrnum.
From mathcomp.classical Require Import boolp classical_sets.
From mathcomp.analysis Require Import Rstruct reals sequences measure lebesgue_measure.
From VRM Require Import Statements Lebesgue.
Local Notation RR := real_realType.

Lemma measurable_least_upper_bound {Z : space} (f : nat -> Z -> R) (g : Z -> R) :
  (forall n, real_measurable (f n)) ->
  (forall n z, Rle (f n z) (g z)) ->
  (forall z c, (forall n, Rle (f n z) c) -> Rle (g z) c) ->
  real_measurable g.
Proof.
  move=> mf upper least.
  have bounded z (S : set nat) : has_ubound (image S (fun n => f n z : RR)).
    by exists (g z) => _ [n _ <-]; exact/RleP/upper.
  have := @measurable_fun_sups _ Z RR setT f 0%N (fun z _ => bounded z _) mf.
  congr measurable_fun; apply/funext => z; apply: Rle_antisym.
  - apply/RleP/(@sup_le_ub RR); first by exists (f 0%N z), 0%N.
    by move=> _ [n _ <-]; exact/RleP/upper.
  - by apply: least => n; apply/RleP/(@sup_ub RR); [exact: bounded | exists n].
Qed.
