(** Laws of finite support. Their means need no measurability. *)
From VRM Require Export Probability.

Lemma coin_finite {Z} (heads tails : Z) : finite (coin heads tails).
Proof.
  exists [(/ 2, heads); (/ 2, tails)]. unfold coin, sum. simpl.
  repeat split; repeat constructor; simpl; intros; lra.
Qed.

Lemma dirac_finite {Z} (z : Z) : finite (dirac_law z).
Proof.
  exists [(1, z)]. unfold dirac_law, sum. simpl.
  repeat split; repeat constructor; simpl; intros; lra.
Qed.

Section Means.
  Context {Z : Type} (P : law Z) (HP : finite P).

  Lemma finite_const c : P (fun _ => c) = c.
  Proof.
    destruct HP as (atoms & _ & Total & ->).
    rewrite (sum_ext _ _ (fun atom => c * fst atom)), sum_scale, Total; intros; ring.
  Qed.

  Lemma finite_plus f g : P (fun z => f z + g z) = P f + P g.
  Proof.
    destruct HP as (atoms & _ & _ & E). rewrite !E, <- sum_plus. apply sum_ext. intros. ring.
  Qed.

  Lemma finite_minus f g : P (fun z => f z - g z) = P f - P g.
  Proof.
    destruct HP as (atoms & _ & _ & E). rewrite !E, <- sum_minus. apply sum_ext. intros. ring.
  Qed.

  Lemma finite_scale c f : P (fun z => c * f z) = c * P f.
  Proof.
    destruct HP as (atoms & _ & _ & E). rewrite !E, <- sum_scale. apply sum_ext. intros. ring.
  Qed.

  Lemma finite_le f g : (forall z, f z <= g z) -> P f <= P g.
  Proof.
    destruct HP as (atoms & Weights & _ & E). rewrite Forall_forall in Weights.
    intros H. rewrite !E. apply sum_le. intros. apply Rmult_le_compat_l; auto.
  Qed.

  Lemma finite_sum {I} (l : list I) f :
    P (fun z => sum l (fun i => f i z)) = sum l (fun i => P (f i)).
  Proof.
    induction l as [| i l IH]; [exact (finite_const 0) |].
    rewrite sum_cons, <- IH. apply (finite_plus (f i)).
  Qed.

  (** Draw from P, then from a law that depends on the draw. *)
  Lemma finite_mixture {W} (Q : Z -> law W) :
    (forall z, finite (Q z)) -> finite (fun f => P (fun z => Q z f)).
  Proof.
    intros HQ. destruct HP as (atoms & Weights & Total & E).
    enough (exists mixed : list (R * W), Forall (fun atom => 0 <= fst atom) mixed /\
      sum mixed fst = sum atoms fst /\ forall f,
      sum atoms (fun atom => fst atom * Q (snd atom) f)
      = sum mixed (fun atom => fst atom * f (snd atom))) as (mixed & ? & ? & Means).
    { exists mixed. repeat split; [assumption | lra |]. intro. now rewrite E. }
    clear Total E. induction Weights as [| [w z] atoms Hw _ (mixed & ? & ? & Means)].
    - now exists [].
    - destruct (HQ z) as (inner & Inner & Total & E).
      exists (map (fun atom => (w * fst atom, snd atom)) inner ++ mixed). repeat split.
      + apply Forall_app. split; [| assumption]. apply Forall_map. revert Inner.
        apply Forall_impl. intros. now apply Rmult_le_pos.
      + rewrite sum_app, sum_map, sum_cons. cbn [fst]. rewrite sum_scale, Total. lra.
      + intro f. rewrite sum_app, sum_map, sum_cons, Means. cbn [fst snd].
        rewrite E, <- sum_scale. f_equal. apply sum_ext. intros. ring.
  Qed.

  Lemma finite_sample_le n :
    forall F G, (forall s, length s = n -> F s <= G s) -> sample P n F <= sample P n G.
  Proof.
    induction n; intros F G H; [now apply H |]. apply finite_le. intro.
    apply IHn. intros s <-. now apply H.
  Qed.
End Means.

Lemma sample_finite {Z} (P : law Z) n : finite P -> finite (sample P n).
Proof.
  intros HP. induction n; [exact (dirac_finite []) |].
  apply (finite_mixture P HP (fun z F => sample P n (fun s => F (z :: s)))). intro z.
  exact (finite_mixture _ IHn (fun s => dirac_law (z :: s)) (fun s => dirac_finite _)).
Qed.

Lemma sample_at_point {Z} (z : Z) n : forall F, sample (dirac_law z) n F = F (repeat z n).
Proof. induction n as [| n IH]; intro F; [reflexivity | exact (IH (fun s => F (z :: s)))]. Qed.

Section WithOtherLaws.
  Context {A : Type} (Q : law A) (HQ : finite Q).

  Lemma bounded_finite_mean {W : space} (f : W -> A -> R) :
    (forall a, bounded_measurable (fun w => f w a)) -> bounded_measurable (fun w => Q (f w)).
  Proof.
    intros Hf. destruct HQ as (atoms & _ & _ & Mean).
    eapply bounded_ext; [intro; symmetry; apply Mean |]. measurable.
  Qed.

  Lemma finite_fubini {Z : space} (P : law Z) (f : Z -> A -> R) : probability P ->
    (forall a, bounded_measurable (fun z => f z a)) ->
    P (fun z => Q (f z)) = Q (fun a => P (fun z => f z a)).
  Proof.
    intros HP Hf. destruct HQ as (atoms & _ & _ & Mean).
    rewrite Mean, (mean_ext P _ _ (fun z => Mean (f z))).
    rewrite (mean_sum P HP atoms (fun atom z => fst atom * f z (snd atom))) by measurable.
    apply sum_ext. intros atom _. exact (mean_scale P HP _ _ (Hf _)).
  Qed.

  Lemma finite_sample_fubini {Z : space} (P : law Z) n (F : list Z -> A -> R) : probability P ->
    (forall a, statistic n (fun s => F s a)) ->
    sample P n (fun s => Q (F s)) = Q (fun a => sample P n (fun s => F s a)).
  Proof.
    intros HP HF. rewrite sample_independent.
    rewrite (finite_fubini _ (fun w => F (to_list n w)) (independent_probability P n HP) HF).
    apply (mean_ext Q). intro. now rewrite sample_independent.
  Qed.

  Lemma finite_jensen f : exp (Q f) <= Q (fun a => exp (f a)).
  Proof.
    eapply Rle_trans; [| exact (finite_le Q HQ _ _ (fun a => exp_above_tangent (Q f) (f a)))].
    rewrite (finite_scale Q HQ), (finite_plus Q HQ), (finite_minus Q HQ), !(finite_const Q HQ).
    right. change (fun a => f a) with f. ring.
  Qed.

  Lemma finite_sample_total n f : sample Q n (fun s => sum s f) = INR n * Q f.
  Proof.
    induction n as [| n IH]; [cbn; ring |]. rewrite S_INR. cbn [sample].
    pose proof (sample_finite Q n HQ) as Rest.
    rewrite (mean_ext Q _ (fun a => f a + INR n * Q f)).
    - rewrite (finite_plus Q HQ), (finite_const Q HQ). ring.
    - intro a. change (sample Q n (fun s => f a + sum s f) = f a + INR n * Q f).
      now rewrite (finite_plus _ Rest), (finite_const _ Rest), IH.
  Qed.

  Lemma finite_sample_average n f : (0 < n)%nat -> sample Q n (fun s => average s f) = Q f.
  Proof.
    intros Hn%lt_0_INR. rewrite (sample_ext Q n _ (fun s => / INR n * sum s f)).
    - rewrite (finite_scale _ (sample_finite Q n HQ)), finite_sample_total. field. lra.
    - intros s <-. unfold average, size. lra.
  Qed.
End WithOtherLaws.
