(** What the proofs need of MathComp-Analysis, restated for Coq's reals. *)
From Coq Require Import Reals Lra.
From HB Require Import structures.
From mathcomp Require Import all_ssreflect ssralg ssrnum.
From mathcomp.classical Require Import boolp classical_sets functions.
From mathcomp.analysis Require Import Rstruct reals ereal signed topology normedtype numfun.
From mathcomp.analysis Require Import measure lebesgue_measure lebesgue_integral.
From VRM Require Import Statements.
Import Order.TTheory GRing.Theory Num.Theory.
Local Open Scope classical_set_scope.
Local Open Scope ring_scope.
Local Notation RR := real_realType.

Definition real_measurable {Z : space} (f : Z -> R) := measurable_fun setT (f : Z -> RR).

Section Functions.
  Context {Z W X : space}.
  Implicit Types f g : Z -> R.

  Lemma measurable_const c : real_measurable (fun _ : Z => c).
  Proof. exact: measurable_fun_cst. Qed.

  Lemma measurable_plus f g :
    real_measurable f -> real_measurable g -> real_measurable (fun z => Rplus (f z) (g z)).
  Proof. exact: (@measurable_funD _ Z RR). Qed.

  Lemma measurable_times f g :
    real_measurable f -> real_measurable g -> real_measurable (fun z => Rmult (f z) (g z)).
  Proof. exact: (@measurable_funM _ Z RR). Qed.

  Lemma measurable_continuous h f :
    continuity h -> real_measurable f -> real_measurable (fun z => h (f z)).
  Proof.
    move=> ch mf; apply: (measurable_fun_comp (f := h : RR -> RR)) => //.
    by apply: continuous_measurable_fun => x; have /continuity_ptE := ch x.
  Qed.

  Lemma measurable_nonpositive f :
    real_measurable f -> real_measurable (fun z => indicator (Rle (f z) R0)).
  Proof.
    move=> /(EFin_measurable_fun _ _).2/(emeasurable_fun_infty_c measurableT)/(_ (R0 : RR)%:E).
    rewrite setTI => /(@measurable_fun_indic _ Z RR setT); congr measurable_fun.
    apply/funext => z; rewrite indicE /indicator; case: ClassicalDedekindReals.sig_not_dec.
    - by move=> /contrapT/RleP le; rewrite mem_set.
    - by move=> gt; rewrite memNset//= lee_fin => /RleP.
  Qed.

  Lemma measurable_after (f : W -> R) (g : Z -> W) :
    real_measurable f -> measurable_map g -> real_measurable (fun z => f (g z)).
  Proof. exact: (measurable_fun_comp (f := f : W -> RR)). Qed.

  Lemma map_identity : measurable_map (fun z : Z => z).
  Proof. exact: measurable_fun_id. Qed.

  Lemma map_const (w : W) : measurable_map (fun _ : Z => w).
  Proof. exact: measurable_fun_cst. Qed.

  Lemma map_after (h : W -> X) (g : Z -> W) :
    measurable_map h -> measurable_map g -> measurable_map (fun z => h (g z)).
  Proof. exact: measurable_fun_comp. Qed.

  Lemma map_pair (g : Z -> W) (h : Z -> X) :
    measurable_map g -> measurable_map h -> @measurable_map Z (pairs W X) (fun z => (g z, h z)).
  Proof. by move=> mg mh; apply/prod_measurable_funP. Qed.

  Lemma map_fst (g : Z -> pairs W X) : measurable_map g -> @measurable_map Z W (fun z => (g z).1).
  Proof. by move=> /prod_measurable_funP[]. Qed.

  Lemma map_snd (g : Z -> pairs W X) : measurable_map g -> @measurable_map Z X (fun z => (g z).2).
  Proof. by move=> /prod_measurable_funP[]. Qed.
End Functions.

Section Integral.
  Context {Z : space} (mu : {measure set Z -> \bar RR}) (total : mu setT = 1%E).

  Lemma bounded_integrable f :
    bounded_measurable f -> integrable mu setT (fun z => (f z : RR)%:E).
  Proof.
    move=> [mf [k fk]]; have mF := (EFin_measurable_fun _ _).2 mf; split => //.
    apply: (@le_lt_trans _ _ (\int[mu]_x (cst (`|k : RR|)%R%:E) x)%E); last first.
      by rewrite integral_cst// total mule1 ltey.
    apply: ge0_le_integral => //.
    - by apply: measurable_fun_comp => //; exact: measurable_fun_abse.
    - by move=> x _; rewrite lee_fin.
    - exact: measurable_fun_cst.
    - by move=> x _; rewrite lee_fin; apply: le_trans (ler_norm _); exact/RleP/fk.
  Qed.

  Lemma integral_is_finite f : bounded_measurable f ->
    (\int[mu]_z (f z : RR)%:E)%E = (Rintegral mu setT f)%:E.
  Proof.
    move=> /bounded_integrable[mf fi]; rewrite /Rintegral fineK// fin_num_abs.
    by apply: le_lt_trans fi; exact: le_abse_integral.
  Qed.

  Lemma total_sigma_finite : sigma_finite setT mu.
  Proof.
    by exists (fun=> setT) => [|_]; [rewrite bigcup_const//; exists 0%N | rewrite total ltey].
  Qed.
End Integral.

Lemma bounded_const {Z : space} c : bounded_measurable (fun _ : Z => c).
Proof. by split; [exact: measurable_const | exists (Rabs c) => _; exact: Rle_refl]. Qed.

Lemma bounded_plus {Z : space} (f g : Z -> R) :
  bounded_measurable f -> bounded_measurable g -> bounded_measurable (fun z => Rplus (f z) (g z)).
Proof.
  move=> [mf [k fk]] [mg [l gl]]; split; first exact: measurable_plus.
  exists (Rplus k l) => z; apply: Rle_trans (Rabs_triang _ _) _; exact: Rplus_le_compat.
Qed.

Lemma bounded_times {Z : space} (f g : Z -> R) :
  bounded_measurable f -> bounded_measurable g -> bounded_measurable (fun z => Rmult (f z) (g z)).
Proof.
  move=> [mf [k fk]] [mg [l gl]]; split; first exact: measurable_times.
  by exists (Rmult k l) => z; rewrite Rabs_mult; apply: Rmult_le_compat => //; exact: Rabs_pos.
Qed.

Lemma bounded_after {Z W : space} (f : W -> R) (g : Z -> W) :
  bounded_measurable f -> measurable_map g -> bounded_measurable (fun z => f (g z)).
Proof. by move=> [mf [k fk]] mg; split; [exact: measurable_after | exists k]. Qed.

Section Mean.
  Context {Z : space} (P : law Z) (HP : probability P).

  Lemma mean_const c : P (fun _ => c) = c.
  Proof.
    have [mu [total ->]] := HP; last exact: bounded_const.
    by rewrite /Rintegral (integral_cst _ measurableT (c : RR)%:E) total mule1.
  Qed.

  Lemma mean_plus f g : bounded_measurable f -> bounded_measurable g ->
    P (fun z => Rplus (f z) (g z)) = Rplus (P f) (P g).
  Proof.
    move=> bf bg; have [mu [total E]] := HP; rewrite !E//; last exact: bounded_plus.
    have := integralD measurableT (bounded_integrable mu total _ bf)
      (bounded_integrable mu total _ bg).
    rewrite (integral_is_finite mu total _ bf) (integral_is_finite mu total _ bg).
    by move=> /(congr1 fine).
  Qed.

  Lemma mean_scale c f : bounded_measurable f -> P (fun z => Rmult c (f z)) = Rmult c (P f).
  Proof.
    move=> bf; have [mu [total E]] := HP.
    rewrite !E//; last exact: bounded_times (bounded_const _) _.
    have := integralM measurableT (bounded_integrable mu total _ bf) c.
    by rewrite (integral_is_finite mu total _ bf) => /(congr1 fine).
  Qed.

  Lemma mean_nonneg f : bounded_measurable f -> (forall z, Rle R0 (f z)) -> Rle R0 (P f).
  Proof.
    move=> bf f0; have [mu [_ ->//]] := HP.
    by apply/RleP/(@fine_ge0 RR)/integral_ge0 => x _; rewrite lee_fin; exact/RleP/f0.
  Qed.

  Lemma mean_le f g : bounded_measurable f -> bounded_measurable g ->
    (forall z, Rle (f z) (g z)) -> Rle (P f) (P g).
  Proof.
    move=> bf bg le; have minus_f := bounded_times _ _ (bounded_const (Ropp R1)) bf.
    have := mean_nonneg _ (bounded_plus _ _ bg minus_f).
    rewrite mean_plus// mean_scale// => H.
    have : Rle R0 (Rplus (P g) (Rmult (Ropp R1) (P f))); last by lra.
    by apply: H => z; have := le z; lra.
  Qed.

  Lemma mean_range f a b : bounded_measurable f ->
    (forall z, Rle a (f z) /\ Rle (f z) b) -> Rle a (P f) /\ Rle (P f) b.
  Proof.
    move=> bf range; rewrite -(mean_const a) -(mean_const b).
    by split; apply: mean_le => //; try exact: bounded_const; move=> z; case: (range z).
  Qed.
End Mean.

Definition some_point (Z : space) : Z := classical_sets.point.

Definition dirac_law {Z} (z : Z) : law Z := fun f => f z.

Lemma dirac_probability {Z : space} (z : Z) : probability (dirac_law z).
Proof.
  exists [the {measure set Z -> \bar RR} of dirac z]; split; first by rewrite /= diracE mem_set.
  move=> f [mf _]; rewrite /Rintegral integral_dirac//; last exact/EFin_measurable_fun.
  by rewrite indicE mem_set// mul1e.
Qed.

Section Fubini.
  Context {Z W : space}.
  Implicit Types f : pairs Z W -> R.

  Let section f z : bounded_measurable f -> bounded_measurable (fun w : W => f (z, w)).
  Proof. move=> bf; exact: bounded_after bf (map_pair _ _ (map_const z) map_identity). Qed.

  Lemma bounded_inner_mean (Q : law W) f : probability Q -> bounded_measurable f ->
    bounded_measurable (fun z : Z => Q (fun w => f (z, w))).
  Proof.
    move=> HQ bf; split; last first.
      have [_ [k fk]] := bf; exists k => z; apply: Rabs_le.
      apply: mean_range (section _ z bf) _ => // w.
      by have := fk (z, w); rewrite /Rabs; case: Rcase_abs; lra.
    have [nu [total E]] := HQ; apply/(EFin_measurable_fun _ _).1.
    have := measurable_fubini_F (total_sigma_finite nu total) ((EFin_measurable_fun _ _).2 bf.1).
    congr measurable_fun; apply/funext => z; have bz := section _ z bf.
    by rewrite /fubini_F /= (integral_is_finite nu total _ bz) E.
  Qed.
End Fubini.

Definition joint {Z W : space} (P : law Z) (Q : law W) : law (pairs Z W) :=
  fun f => P (fun z => Q (fun w => f (z, w))).

Lemma product_measure {Z W : space} (P : law Z) (Q : law W) : probability P -> probability Q ->
  probability (joint P Q) /\
  forall f : pairs Z W -> R, bounded_measurable f ->
    joint P Q f = Q (fun w => P (fun z => f (z, w))).
Proof.
  move=> HP HQ; have [mu [mu1 EP]] := HP; have [nu [nu1 EQ]] := HQ.
  pose smu := total_sigma_finite mu mu1; pose snu := total_sigma_finite nu nu1.
  pose m := [the {measure set pairs Z W -> \bar RR} of product_measure1 mu snu].
  have total : m setT = 1%E by rewrite -setMTT /= product_measure1E// mu1 nu1 mule1.
  have rows (f : pairs Z W -> R) : bounded_measurable f -> joint P Q f = Rintegral m setT f.
    move=> bf; have fi := bounded_integrable m total _ bf.
    rewrite /joint EP; last exact: (bounded_inner_mean Q f HQ bf).
    rewrite /Rintegral -(fubini1 (sm2 := snu) fi.1 fi); congr fine; apply: eq_integral => z _.
    have bz := bounded_after _ _ bf (map_pair _ _ (map_const z) map_identity).
    by rewrite /fubini_F (integral_is_finite nu nu1 _ bz) EQ.
  split=> [|f bf]; first by exists m.
  have fi := bounded_integrable m total _ bf.
  have swapped : bounded_measurable (fun x : pairs W Z => f (x.2, x.1)).
    exact: bounded_after bf (map_pair _ _ (map_snd _ map_identity) (map_fst _ map_identity)).
  rewrite rows// EQ; last exact: (bounded_inner_mean P _ HP swapped).
  rewrite /Rintegral -(fubini2 smu (sm2 := snu) fi.1 fi); congr fine; apply: eq_integral => w _.
  have bw := bounded_after _ _ bf (map_pair _ _ map_identity (map_const w)).
  by rewrite /fubini_G (integral_is_finite mu mu1 _ bw) EP.
Qed.
