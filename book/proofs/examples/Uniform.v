(** The uniform law on [0, 1], and the law of a function of a draw, from MathComp-Analysis. *)
From Coq Require Import Reals Lra.
From mathcomp Require Import all_ssreflect ssralg ssrnum interval.
From mathcomp.classical Require Import boolp classical_sets functions set_interval.
From mathcomp.analysis Require Import Rstruct reals ereal numfun.
From mathcomp.analysis Require Import measure lebesgue_measure lebesgue_integral.
From VRM Require Import Statements Lebesgue.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope classical_set_scope.
Local Open Scope ring_scope.
Local Notation RR := real_realType.

Lemma image_probability {Z W : space} (P : law Z) (g : Z -> W) :
  probability P -> measurable_map g -> probability (fun f : W -> R => P (fun z => f (g z))).
Proof.
  move=> [mu [total E]] mg; exists [the {measure set W -> \bar RR} of pushforward mu mg].
  split=> [|f bf]; first exact: total.
  have mf := (EFin_measurable_fun _ _).2 bf.1.
  rewrite E; last exact: bounded_after.
  rewrite /Rintegral; congr fine; rewrite [LHS]integralE [RHS]integralE.
  have plus := integral_pushforward mg mu (emeasurable_fun_funepos mf) (funepos_ge0 _).
  have minus := integral_pushforward mg mu (emeasurable_fun_funeneg mf) (funeneg_ge0 _).
  exact: (f_equal2 (fun x y => (x - y)%E) (esym plus) (esym minus)).
Qed.

(** The real line, with its Borel sets. *)
Definition line : space :=
  {| points := [the measurableType _ of salgebraType (RR.-ocitv.-measurable)] |}.

Lemma map_into_line {Z : space} (f : Z -> R) : @measurable_map Z line f <-> real_measurable f.
Proof. by []. Qed.

Definition uniform_measure : {measure set line -> \bar RR} :=
  [the {measure set _ -> \bar RR} of
    mrestr (@lebesgue_measure RR) (@measurable_itv RR `[(0 : RR), 1]%R)].

Definition uniform : law line := fun f => Rintegral uniform_measure setT f.

Lemma uniform_probability : probability uniform.
Proof.
  exists uniform_measure; split=> //.
  by rewrite /= /mrestr setTI /= lebesgue_measure_itv hlength_itv /= lte_fin ltr01 -EFinB subr0.
Qed.

Lemma uniform_measure_below (t : RR) :
  uniform_measure [set` `]-oo, t]%R] = (Rmax R0 (Rmin t R1) : RR)%:E.
Proof.
  rewrite /= /mrestr (_ : _ `&` _ = [set` `[(0 : RR), Rmin t R1]%R]); last first.
    apply/funext => z; rewrite /= !in_itv /= RminE le_minr.
    by apply/propext; split=> [[-> /andP[-> ->]] | /and3P[-> -> ->]].
  rewrite /= lebesgue_measure_itv hlength_itv /= lte_fin -EFinB subr0 RmaxE.
  by rewrite /Order.max; case: ifP.
Qed.

Lemma uniform_cdf t : uniform (fun z => indicator (Rle z t)) = Rmax R0 (Rmin t R1).
Proof.
  have -> : (fun z : line => indicator (Rle z t)) = \1_[set` `]-oo, (t : RR)]%R] :> (line -> RR).
    apply/funext => z; rewrite indicE /indicator; case: ClassicalDedekindReals.sig_not_dec.
    - by move=> /contrapT/RleP le; rewrite mem_set.
    - by move=> gt; rewrite memNset//= in_itv /= => /RleP.
  rewrite /uniform /Rintegral integral_indic//; last exact: measurable_itv.
  by rewrite setIT uniform_measure_below.
Qed.
