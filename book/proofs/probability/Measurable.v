(** Bounded measurable functions, and the tactic [measurable] that recognises them. *)
From VRM Require Export Sums Analysis Lebesgue.

Global Opaque probability measurable_map real_measurable.

Section Closure.
  Context {Z : space}.
  Implicit Types f g : Z -> R.

  Lemma bounded_ext f g : (forall z, f z = g z) -> bounded_measurable f -> bounded_measurable g.
  Proof. now intros ->%functional_extensionality. Qed.

  Lemma bounded_range f : bounded_measurable f -> exists c, forall z, - c <= f z <= c.
  Proof. intros [_ [c H]]. exists c. intro. apply Rabs_range, H. Qed.

  Lemma range_bounded f a b :
    real_measurable f -> (forall z, a <= f z <= b) -> bounded_measurable f.
  Proof.
    intros M H. split; [exact M |]. exists (Rabs a + Rabs b). intro z. specialize (H z).
    unfold Rabs. repeat destruct Rcase_abs; lra.
  Qed.

  Lemma bounded_opp f : bounded_measurable f -> bounded_measurable (fun z => - f z).
  Proof.
    intros H. apply (bounded_ext (fun z => -1 * f z)); [intro; ring |].
    apply bounded_times; [apply bounded_const | exact H].
  Qed.

  Lemma bounded_minus f g :
    bounded_measurable f -> bounded_measurable g -> bounded_measurable (fun z => f z - g z).
  Proof. intros. apply bounded_plus; [| apply bounded_opp]; assumption. Qed.

  Lemma bounded_over f c : bounded_measurable f -> bounded_measurable (fun z => f z / c).
  Proof. intros. apply bounded_times; [assumption | apply bounded_const]. Qed.

  Lemma bounded_continuous h f :
    continuity h -> bounded_measurable f -> bounded_measurable (fun z => h (f z)).
  Proof.
    intros Hh Hf. destruct (bounded_range f Hf) as [c Range].
    assert (Hc : - Rabs c <= Rabs c) by (pose proof (Rabs_pos c); lra).
    destruct (continuity_ab_min h _ _ Hc (fun x _ => Hh x)) as (least & Least & _).
    destruct (continuity_ab_maj h _ _ Hc (fun x _ => Hh x)) as (most & Most & _).
    apply (range_bounded _ (h least) (h most)).
    - exact (measurable_continuous h f Hh (proj1 Hf)).
    - intro z. pose proof (Range z). pose proof (Rle_abs c). split; [apply Least | apply Most]; lra.
  Qed.

  Lemma bounded_exp f : bounded_measurable f -> bounded_measurable (fun z => exp (f z)).
  Proof. apply bounded_continuous, derivable_continuous, derivable_exp. Qed.

  Lemma bounded_abs f : bounded_measurable f -> bounded_measurable (fun z => Rabs (f z)).
  Proof. apply bounded_continuous, Rcontinuity_abs. Qed.

  Lemma bounded_pow f n : bounded_measurable f -> bounded_measurable (fun z => f z ^ n).
  Proof. apply (bounded_continuous (fun x => x ^ n)), derivable_continuous, derivable_pow. Qed.

  Lemma bounded_max f g :
    bounded_measurable f -> bounded_measurable g -> bounded_measurable (fun z => Rmax (f z) (g z)).
  Proof.
    intros. apply (bounded_ext (fun z => (f z + g z + Rabs (f z - g z)) / 2)).
    - intro. unfold Rmax, Rabs. destruct Rle_dec, Rcase_abs; lra.
    - apply bounded_over, bounded_plus; [apply bounded_plus | apply bounded_abs, bounded_minus];
        assumption.
  Qed.

  Lemma bounded_sum {I} (l : list I) (f : I -> Z -> R) :
    (forall i, In i l -> bounded_measurable (f i)) ->
    bounded_measurable (fun z => sum l (fun i => f i z)).
  Proof.
    induction l as [| i l IH]; intros H; [exact (bounded_const 0) |].
    exact (bounded_plus _ _ (H i (in_eq _ _)) (IH (fun j Hj => H j (in_cons _ _ _ Hj)))).
  Qed.

  Lemma bounded_le f g : bounded_measurable f -> bounded_measurable g ->
    bounded_measurable (fun z => indicator (f z <= g z)).
  Proof.
    intros Hf Hg. apply (bounded_ext (fun z => indicator (f z - g z <= 0))).
    - intro. apply indicator_iff. lra.
    - apply (range_bounded _ 0 1); [| intro; apply indicator_range].
      exact (measurable_nonpositive _ (proj1 (bounded_minus f g Hf Hg))).
  Qed.

  Lemma bounded_not (A : Z -> Prop) : bounded_measurable (fun z => indicator (A z)) ->
    bounded_measurable (fun z => indicator (~ A z)).
  Proof.
    intros H. apply (bounded_ext (fun z => 1 - indicator (A z))).
    - intro z. by_cases (A z); by_cases (~ A z); tauto || lra.
    - apply bounded_minus; [apply bounded_const | exact H].
  Qed.

  Lemma bounded_lt f g : bounded_measurable f -> bounded_measurable g ->
    bounded_measurable (fun z => indicator (f z < g z)).
  Proof.
    intros. apply (bounded_ext (fun z => indicator (~ g z <= f z))).
    - intro. apply indicator_iff. lra.
    - now apply (bounded_not (fun z => g z <= f z)), bounded_le.
  Qed.
End Closure.

Lemma bounded_mean {W Z : space} (P : law Z) (f : W -> Z -> R) : probability P ->
  bounded_measurable (fun x : pairs W Z => f (fst x) (snd x)) ->
  bounded_measurable (fun w => P (f w)).
Proof. exact (bounded_inner_mean P (fun x : pairs W Z => f (fst x) (snd x))). Qed.

(** ** Samples as points of a product space *)

Fixpoint independent {Z : space} (P : law Z) n : law (tuples Z n) :=
  match n with O => dirac_law (some_point Z) | S n => joint P (independent P n) end.

Lemma independent_probability {Z : space} (P : law Z) n :
  probability P -> probability (independent P n).
Proof.
  intros HP. induction n; [apply dirac_probability |].
  exact (proj1 (product_measure _ _ HP IHn)).
Qed.

Lemma sample_independent {Z : space} (P : law Z) n :
  forall F, sample P n F = independent P n (fun w => F (to_list n w)).
Proof.
  induction n; intro F; [reflexivity |]. cbn. unfold joint. f_equal.
  apply functional_extensionality. intro. apply IHn.
Qed.

Lemma to_list_length {Z : space} n (w : tuples Z n) : length (to_list n w) = n.
Proof. induction n; simpl; auto. Qed.

(** s w is a list of n points, each a measurable function of w. *)
Definition random_list {W Z : space} n (s : W -> list Z) :=
  exists g : W -> tuples Z n, measurable_map g /\ forall w, s w = to_list n (g w).

Section RandomLists.
  Context {W Z : space}.

  Lemma random_to_list n (g : W -> tuples Z n) :
    measurable_map g -> random_list n (fun w => to_list n (g w)).
  Proof. now exists g. Qed.

  Lemma random_nil : random_list 0 (fun _ : W => @nil Z).
  Proof. exists (fun _ => some_point Z). split; [apply map_const | reflexivity]. Qed.

  Lemma random_cons n (z : W -> Z) s :
    measurable_map z -> random_list n s -> random_list (S n) (fun w => z w :: s w).
  Proof.
    intros Hz (g & Hg & E). exists (fun w => (z w, g w)). split.
    - exact (map_pair z g Hz Hg).
    - intro. simpl. now rewrite E.
  Qed.

  Lemma random_const (s : list Z) n : length s = n -> random_list n (fun _ : W => s).
  Proof.
    intros <-. induction s; [apply random_nil | apply random_cons; [apply map_const | assumption]].
  Qed.

  Lemma random_list_rect (Q : nat -> (W -> list Z) -> Prop) :
    Q 0%nat (fun _ => []) ->
    (forall n z s, measurable_map z -> random_list n s -> Q n s -> Q (S n) (fun w => z w :: s w)) ->
    forall n s, random_list n s -> Q n s.
  Proof.
    intros Nil Cons. induction n; intros s (g & Hg & ->%functional_extensionality); [exact Nil |].
    pose proof (random_to_list n _ (map_snd g Hg)) as Rest.
    exact (Cons n _ _ (map_fst g Hg) Rest (IHn _ Rest)).
  Qed.

  Lemma random_length n (s : W -> list Z) w : random_list n s -> length (s w) = n.
  Proof. intros (g & _ & ->). apply to_list_length. Qed.

  Lemma bounded_statistic n F (s : W -> list Z) :
    statistic n F -> random_list n s -> bounded_measurable (fun w => F (s w)).
  Proof.
    intros HF (g & Hg & E). apply (bounded_ext (fun w => F (to_list n (g w)))).
    - intro. now rewrite E.
    - exact (bounded_after _ g HF Hg).
  Qed.

  Lemma bounded_total n (s : W -> list Z) (f : W -> Z -> R) :
    random_list n s -> bounded_measurable (fun x : pairs W Z => f (fst x) (snd x)) ->
    bounded_measurable (fun w => sum (s w) (f w)).
  Proof.
    intros Hs Hf. pattern n, s. revert n s Hs. apply random_list_rect.
    - exact (bounded_const 0).
    - intros n z s Hz _ IH.
      exact (bounded_plus _ _ (bounded_after _ _ Hf (map_pair _ z map_identity Hz)) IH).
  Qed.

  Lemma bounded_average n (s : W -> list Z) (f : W -> Z -> R) :
    random_list n s -> bounded_measurable (fun x : pairs W Z => f (fst x) (snd x)) ->
    bounded_measurable (fun w => average (s w) (f w)).
  Proof.
    intros Hs Hf. apply (bounded_ext (fun w => sum (s w) (f w) / INR n)).
    - intro w. unfold average, size. now rewrite (random_length n s w Hs).
    - exact (bounded_over _ _ (bounded_total n s f Hs Hf)).
  Qed.
End RandomLists.

Lemma bounded_sample_mean {W Z : space} (P : law Z) n (F : W -> list Z -> R) : probability P ->
  bounded_measurable (fun x : pairs W (tuples Z n) => F (fst x) (to_list n (snd x))) ->
  bounded_measurable (fun w => sample P n (F w)).
Proof.
  intros HP HF. eapply bounded_ext; [intro; symmetry; apply sample_independent |].
  exact (bounded_mean _ (fun w x => F w (to_list n x)) (independent_probability P n HP) HF).
Qed.

Lemma statistic_ext {Z : space} n (F G : list Z -> R) :
  (forall s, length s = n -> F s = G s) -> statistic n F -> statistic n G.
Proof. intros H. apply bounded_ext. intro. apply H, to_list_length. Qed.

(** ** The tactic

    It follows the syntax of the goal. Facts about unknown functions come from the context, or
    from the hint database [measurable]. It never unfolds a definition: unfold those first. *)

Create HintDb measurable discriminated.
#[export] Hint Constants Opaque : measurable.
#[export] Hint Resolve dirac_probability independent_probability : measurable.

Ltac known := solve [eauto 3 with measurable nocore].

Ltac measurable_step :=
  cbn beta; cbn [fst snd];
  lazymatch goal with
  | |- probability _ => known
  | |- statistic _ _ => first [known | unfold statistic]
  | |- measurable_map (fun w => w) => apply map_identity
  | |- measurable_map (fun _ => ?c) => apply map_const
  | |- measurable_map (fun w => fst (@?g w)) => refine (@map_fst _ _ _ g _)
  | |- measurable_map (fun w => snd (@?g w)) => refine (@map_snd _ _ _ g _)
  | |- measurable_map (fun w => (@?g w, @?h w)) => refine (map_pair g h _ _)
  | |- measurable_map (fun w => ?h (@?g w)) => refine (map_after h g _ _); [known |]
  | |- measurable_map _ => known
  | |- random_list _ (fun w => to_list ?n (@?g w)) => refine (random_to_list n g _)
  | |- random_list _ (fun _ => []) => apply random_nil
  | |- random_list _ (fun w => @?z w :: @?s w) => refine (random_cons _ z s _ _)
  | |- random_list _ (fun _ => ?s) => apply random_const; solve [eauto]
  | |- random_list _ _ => eassumption
  | |- bounded_measurable ?f => first [known | function_step f]
  end
with function_step f :=
  lazymatch f with
  | fun _ => ?c => apply bounded_const
  | fun w => @?f w + @?g w => refine (bounded_plus f g _ _)
  | fun w => @?f w - @?g w => refine (bounded_minus f g _ _)
  | fun w => @?f w * @?g w => refine (bounded_times f g _ _)
  | fun w => @?f w / ?c => refine (bounded_over f c _)
  | fun w => - @?f w => refine (bounded_opp f _)
  | fun w => @?f w ^ ?n => refine (bounded_pow f n _)
  | fun w => exp (@?f w) => refine (bounded_exp f _)
  | fun w => Rabs (@?f w) => refine (bounded_abs f _)
  | fun w => Rmax (@?f w) (@?g w) => refine (bounded_max f g _ _)
  | fun w => indicator (@?f w <= @?g w) => refine (bounded_le f g _ _)
  | fun w => indicator (@?f w < @?g w) => refine (bounded_lt f g _ _)
  | fun w => indicator (@?f w > @?g w) => refine (bounded_lt g f _ _)
  | fun w => indicator (~ @?A w) => refine (bounded_not A _)
  | fun w => sum (@?s w) (@?f w) =>
      lazymatch s with
      | fun _ => ?l => refine (bounded_sum l (fun i w => f w i) _); intros ? ?
      | _ => eapply (bounded_total _ s f)
      end
  | fun w => average (@?s w) (@?f w) =>
      lazymatch s with
      | fun _ => ?l => refine (bounded_over (fun w => sum l (f w)) (size l) _)
      | _ => eapply (bounded_average _ s f)
      end
  | fun w => sample ?P ?n (@?F w) => refine (bounded_sample_mean P n F _ _)
  | fun w => ?h (@?g w) =>
      first [ refine (bounded_after h g _ _); [known |]
            | eapply (bounded_statistic _ h g); [known |]
            | refine (bounded_mean h g _ _); [known |] ]
  end.

Ltac measurable := solve [intros; repeat measurable_step].

Lemma bounded_dot {W X : space} n (s : W -> list X) f : bounded_measurable f ->
  random_list n s -> forall weights, bounded_measurable (fun w => dot weights (s w) f).
Proof.
  intros Hf Hs. pattern n, s. revert n s Hs. apply random_list_rect.
  - intros [| a weights]; exact (bounded_const 0).
  - intros n z s Hz _ IH [| a weights]; [exact (bounded_const 0) |].
    refine (bounded_plus (fun w => a * f (z w)) _ _ (IH weights)). measurable.
Qed.
