(** Means over one point and over a sample, and claims that hold with high probability. *)
From VRM Require Export Measurable.

Lemma mean_ext {Z} (P : law Z) f g : (forall z, f z = g z) -> P f = P g.
Proof. now intros ->%functional_extensionality. Qed.

Lemma sample_ext {Z} (P : law Z) n :
  forall F G, (forall s, length s = n -> F s = G s) -> sample P n F = sample P n G.
Proof.
  induction n; intros F G H; [now apply H |]. apply (mean_ext P). intro.
  apply IHn. intros s <-. now apply H.
Qed.

Section OnePoint.
  Context {Z : space} (P : law Z) (HP : probability P).

  Lemma mean_minus f g : bounded_measurable f -> bounded_measurable g ->
    P (fun z => f z - g z) = P f - P g.
  Proof.
    intros. rewrite (mean_ext P _ (fun z => f z + -1 * g z)) by (intro; ring).
    rewrite (mean_plus P HP), (mean_scale P HP) by measurable. ring.
  Qed.

  Lemma mean_sum {I} (l : list I) f : (forall i, bounded_measurable (f i)) ->
    P (fun z => sum l (fun i => f i z)) = sum l (fun i => P (f i)).
  Proof.
    intros H. induction l as [| i l IH]; [exact (mean_const P HP 0) |].
    rewrite sum_cons, <- IH. apply (mean_plus P HP (f i) (fun z => sum l (fun i => f i z)));
      measurable.
  Qed.

  Lemma fubini {W : space} (Q : law W) f : probability Q ->
    bounded_measurable (fun x : pairs Z W => f (fst x) (snd x)) ->
    P (fun z => Q (fun w => f z w)) = Q (fun w => P (fun z => f z w)).
  Proof. intros HQ. exact (proj2 (product_measure P Q HP HQ) _). Qed.
End OnePoint.

Lemma mean_average {A} {W : space} (Q : law W) (l : list A) (f : W -> A -> R) :
  probability Q -> (forall a, bounded_measurable (fun w => f w a)) ->
  Q (fun w => average l (f w)) = average l (fun a => Q (fun w => f w a)).
Proof.
  intros HQ Hf. unfold average.
  rewrite (mean_ext Q _ (fun w => / size l * sum l (f w))) by (intro; lra).
  rewrite (mean_scale Q HQ) by exact (bounded_sum l _ (fun a _ => Hf a)).
  rewrite <- (mean_sum Q HQ l _ Hf). apply Rmult_comm.
Qed.

Section Samples.
  Context {Z : space} (P : law Z) (HP : probability P) (n : nat).
  Implicit Types F G : list Z -> R.
  Let HN := independent_probability P n HP.

  Lemma sample_const c : sample P n (fun _ => c) = c.
  Proof. rewrite sample_independent. apply (mean_const _ HN). Qed.

  Lemma sample_plus F G : statistic n F -> statistic n G ->
    sample P n (fun s => F s + G s) = sample P n F + sample P n G.
  Proof. rewrite !sample_independent. apply (mean_plus _ HN). Qed.

  Lemma sample_minus F G : statistic n F -> statistic n G ->
    sample P n (fun s => F s - G s) = sample P n F - sample P n G.
  Proof. rewrite !sample_independent. apply (mean_minus _ HN). Qed.

  Lemma sample_scale c F : statistic n F -> sample P n (fun s => c * F s) = c * sample P n F.
  Proof. rewrite !sample_independent. apply (mean_scale _ HN). Qed.

  Lemma sample_le F G : statistic n F -> statistic n G ->
    (forall s, length s = n -> F s <= G s) -> sample P n F <= sample P n G.
  Proof.
    intros HF HG H. rewrite !sample_independent.
    exact (mean_le _ HN _ _ HF HG (fun w => H _ (to_list_length n w))).
  Qed.

  Lemma sample_sum {I} (l : list I) (F : I -> list Z -> R) : (forall i, statistic n (F i)) ->
    sample P n (fun s => sum l (fun i => F i s)) = sum l (fun i => sample P n (F i)).
  Proof.
    intros H. rewrite sample_independent.
    rewrite (mean_sum _ HN l (fun i w => F i (to_list n w)) H).
    apply sum_ext. intros. symmetry. apply sample_independent.
  Qed.

  Lemma sample_fubini {W : space} (Q : law W) (F : list Z -> W -> R) : probability Q ->
    bounded_measurable (fun x : pairs (tuples Z n) W => F (to_list n (fst x)) (snd x)) ->
    sample P n (fun s => Q (fun w => F s w)) = Q (fun w => sample P n (fun s => F s w)).
  Proof.
    intros HQ HF. rewrite sample_independent.
    rewrite (fubini _ HN Q (fun x w => F (to_list n x) w) HQ HF).
    apply (mean_ext Q). intro. now rewrite sample_independent.
  Qed.
End Samples.

Lemma sample_total {Z : space} (P : law Z) n f : probability P -> bounded_measurable f ->
  sample P n (fun s => sum s f) = INR n * P f.
Proof.
  intros HP Hf. induction n; [cbn; ring |]. rewrite S_INR. cbn [sample].
  rewrite (mean_ext P _ (fun z => f z + INR n * P f)).
  - rewrite (mean_plus P HP), (mean_const P HP) by measurable. ring.
  - intro z. change (sample P n (fun s => f z + sum s f) = f z + INR n * P f).
    now rewrite (sample_plus P HP), (sample_const P HP), IHn by measurable.
Qed.

Lemma sample_average {Z : space} (P : law Z) n f : probability P -> bounded_measurable f ->
  (0 < n)%nat -> sample P n (fun s => average s f) = P f.
Proof.
  intros HP Hf Hn%lt_0_INR. rewrite (sample_ext P n _ (fun s => / INR n * sum s f)).
  - rewrite (sample_scale P HP), sample_total by measurable. field. lra.
  - intros s <-. unfold average, size. lra.
Qed.

Section HighProbability.
  Context {Z : space} (P : law Z) (HP : probability P) (n : nat).

  Lemma mean_at_least_weaken level level' G G' :
    mean_at_least P n level G -> level' <= level -> (forall s, length s = n -> G s <= G' s) ->
    mean_at_least P n level' G'.
  Proof.
    intros (F & HF & Mean & Below) Level Le. exists F. split; [exact HF |]. split; [lra |].
    intros s Hs. apply Rle_trans with (G s); auto.
  Qed.

  Lemma with_probability_weaken level (A C : list Z -> Prop) :
    with_probability P n level A -> (forall s, length s = n -> A s -> C s) ->
    with_probability P n level C.
  Proof.
    intros HA H. apply (mean_at_least_weaken level level _ _ HA); [lra |].
    intros s Hs. now apply indicator_le, H.
  Qed.

  Lemma markov X delta : statistic n X -> (forall s, length s = n -> 0 <= X s) ->
    sample P n X <= delta -> with_probability P n (1 - delta) (fun s => X s < 1).
  Proof.
    intros HX Nonneg Mean. exists (fun s => 1 - X s). split; [measurable |]. split.
    - rewrite (sample_minus P HP), (sample_const P HP) by measurable. lra.
    - intros s Hs%Nonneg. by_cases (X s < 1); lra.
  Qed.

  Lemma chernoff X t level delta : statistic n X -> 0 < t ->
    sample P n (fun s => exp (t * X s)) <= delta * exp (t * level) ->
    with_probability P n (1 - delta) (fun s => X s < level).
  Proof.
    intros HX Ht Mgf. pose proof (exp_pos (t * level)) as Positive.
    apply with_probability_weaken with (fun s => / exp (t * level) * exp (t * X s) < 1).
    - apply markov; [measurable | |].
      + intros. apply Rmult_le_pos; [left; now apply Rinv_0_lt_compat | apply exp_nonneg].
      + rewrite (sample_scale P HP) by measurable.
        apply (Rmult_le_reg_l _ _ _ Positive). field_simplify; lra.
    - intros s _ H. apply (Rmult_lt_reg_l t _ _ Ht), exp_lt_inv.
      apply (Rmult_lt_compat_l _ _ _ Positive) in H. field_simplify in H; lra.
  Qed.

  Lemma with_probability_both d e (A C : list Z -> Prop) :
    with_probability P n (1 - d) A -> with_probability P n (1 - e) C ->
    with_probability P n (1 - (d + e)) (fun s => A s /\ C s).
  Proof.
    intros (F & HF & MeanF & BelowF) (G & HG & MeanG & BelowG).
    exists (fun s => F s + G s - 1). split; [measurable |]. split.
    - rewrite (sample_minus P HP), (sample_plus P HP), (sample_const P HP) by measurable. lra.
    - intros s Hs. generalize (BelowF s Hs) (BelowG s Hs).
      by_cases (A s); by_cases (C s); by_cases (A s /\ C s); tauto || lra.
  Qed.

  Lemma union_bound {I} (l : list I) delta (A : I -> list Z -> Prop) :
    (forall i, with_probability P n (1 - delta) (A i)) ->
    with_probability P n (1 - size l * delta) (fun s => forall i, In i l -> A i s).
  Proof.
    intros H. induction l as [| i l IH].
    - exists (fun _ => 1). split; [measurable |]. rewrite (sample_const P HP), size_nil.
      split; [lra |]. intros. rewrite indicator_true; [lra | intros ? []].
    - replace (size (i :: l) * delta) with (delta + size l * delta) by (rewrite size_cons; ring).
      apply (with_probability_weaken _ _ _ (with_probability_both _ _ _ _ (H i) IH)).
      intros s _ [First Rest] j [<- | Later]; auto.
  Qed.
End HighProbability.

Lemma chernoff_tail {Z : space} (P : law Z) N X t level :
  probability P -> statistic N X -> 0 <= t ->
  chance (sample P N) (fun s => X s > level)
  <= exp (- t * level) * sample P N (fun s => exp (t * X s)).
Proof.
  intros HP HX Ht. rewrite <- (sample_scale P HP) by measurable.
  apply (sample_le P HP); [measurable | measurable |]. intros s _. rewrite <- exp_plus.
  by_cases (X s > level); [| apply exp_nonneg]. rewrite <- exp_0. apply exp_le. nra.
Qed.
