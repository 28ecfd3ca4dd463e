(** R10: the number of errors is binomial, so its tail is rarely below delta. *)
From Coquelicot Require Import Rcomplements.
From VRM Require Import Probability.

Definition binomial_mass n r k := Binomial.C n k * r ^ k * (1 - r) ^ (n - k).

Lemma binomial_mass_none n r : binomial_mass n r 0 = (1 - r) ^ n.
Proof. unfold binomial_mass. rewrite C_n_0, Nat.sub_0_r. ring. Qed.

Lemma binomial_mass_all n r : binomial_mass n r n = r ^ n.
Proof. unfold binomial_mass. rewrite C_n_n, Nat.sub_diag. ring. Qed.

(** [Binomial.C n k] is not 0 for k > n, so Pascal's rule needs k < n. *)
Lemma binomial_mass_step n r k : (k < n)%nat ->
  binomial_mass (S n) r (S k) = r * binomial_mass n r k + (1 - r) * binomial_mass n r (S k).
Proof.
  intros Hk. unfold binomial_mass. rewrite <- (pascal n k Hk), Nat.sub_succ.
  replace (n - k)%nat with (S (n - S k)) by lia. cbn [pow]. ring.
Qed.

Section Errors.
  Context {Z : space} (P : law Z) (errs : Z -> bool).
  Let error z := indicator (errs z = true).
  Hypotheses (HP : probability P) (Herror : bounded_measurable error).
  Let p := P error.
  Let errors s := length (filter errs s).

  Lemma errors_le_length s : (errors s <= length s)%nat.
  Proof. unfold errors. induction s as [| z s IH]; simpl; [| destruct (errs z); simpl]; lia. Qed.

  Lemma by_first_row (F : nat -> R) z s :
    F (errors (z :: s)) = error z * F (S (errors s)) + (1 - error z) * F (errors s).
  Proof.
    unfold errors, error. cbn [filter]. destruct (errs z); cbn [length].
    - rewrite indicator_true by reflexivity. ring.
    - rewrite indicator_false by discriminate. ring.
  Qed.

  Lemma errors_statistic n : forall F : nat -> R, statistic n (fun s => F (errors s)).
  Proof.
    induction n as [| n IH]; intro F; [exact (bounded_const (F 0%nat)) |].
    eapply bounded_ext; [intro; symmetry; apply (by_first_row F) |].
    pose proof (bounded_after _ _ (IH F) (map_snd _ (@map_identity (tuples Z (S n))))) as Right.
    pose proof (bounded_after _ _ (IH (fun k => F (S k)))
      (map_snd _ (@map_identity (tuples Z (S n))))) as Wrong.
    apply bounded_plus; (apply bounded_times; [measurable |]); [exact Wrong | exact Right].
  Qed.

  (** The chance that the number of errors on n rows is in A. *)
  Definition error_chance n (A : nat -> Prop) := chance (sample P n) (fun s => A (errors s)).

  Let event_statistic n (A : nat -> Prop) : statistic n (fun s => indicator (A (errors s))).
  Proof. exact (errors_statistic n (fun k => indicator (A k))). Qed.

  Lemma error_chance_le n (A C : nat -> Prop) :
    (forall k, A k -> C k) -> error_chance n A <= error_chance n C.
  Proof.
    intros H. apply (sample_le P HP n _ _ (event_statistic n A) (event_statistic n C)).
    intros s _. apply indicator_le, H.
  Qed.

  Lemma error_chance_iff n (A C : nat -> Prop) :
    (forall k, A k <-> C k) -> error_chance n A = error_chance n C.
  Proof. intros H. apply Rle_antisym; apply error_chance_le; intro k; apply H. Qed.

  Lemma error_chance_never n (A : nat -> Prop) :
    (forall k, (k <= n)%nat -> ~ A k) -> error_chance n A = 0.
  Proof.
    intros Never. rewrite <- (sample_const P HP n 0). apply (sample_ext P). intros s <-.
    apply indicator_false, Never, errors_le_length.
  Qed.

  Lemma error_chance_step n A :
    error_chance (S n) A = p * error_chance n (fun k => A (S k)) + (1 - p) * error_chance n A.
  Proof.
    set (wrong := error_chance n (fun k => A (S k))). set (correct := error_chance n A).
    transitivity (P (fun z => (wrong - correct) * error z + correct)).
    - unfold error_chance, chance. cbn [sample]. apply (mean_ext P). intro z.
      pose proof (event_statistic n A) as Correct.
      pose proof (event_statistic n (fun k => A (S k))) as Wrong.
      rewrite (sample_ext P n _ _ (fun s _ => by_first_row (fun k => indicator (A k)) z s)).
      rewrite (sample_plus P HP) by (apply bounded_times; [apply bounded_const | assumption]).
      rewrite !(sample_scale P HP) by assumption.
      unfold wrong, correct, error_chance, chance. ring.
    - rewrite (mean_plus P HP), (mean_scale P HP), (mean_const P HP) by measurable.
      unfold p. ring.
  Qed.

  Lemma errors_are_binomial n : forall k, (k <= n)%nat ->
    error_chance n (fun j => j = k) = binomial_mass n p k.
  Proof.
    induction n as [| n IH]; intros k Hk.
    { replace k with 0%nat by lia. rewrite binomial_mass_none. now apply indicator_true. }
    rewrite error_chance_step. destruct k as [| k].
    { rewrite error_chance_never, IH, !binomial_mass_none by lia. cbn [pow]. ring. }
    rewrite (error_chance_iff n _ (fun j => j = k)), IH by lia.
    destruct (Nat.eq_dec k n) as [-> | Fewer].
    - rewrite error_chance_never, !binomial_mass_all by lia. cbn [pow]. ring.
    - rewrite IH, binomial_mass_step by lia. reflexivity.
  Qed.

  Lemma errors_tail n j :
    (j <= n)%nat -> error_chance n (fun k => (k <= j)%nat) = binomial_tail n p j.
  Proof.
    change (binomial_tail n p j) with (sum (seq 0 (S j)) (binomial_mass n p)).
    induction j as [| j IH]; intros Hj.
    - cbn [seq]. rewrite sum_cons, sum_nil, Rplus_0_r, <- errors_are_binomial by exact Hj.
      apply error_chance_iff. lia.
    - rewrite seq_S, sum_app, sum_cons, sum_nil, Rplus_0_r, <- IH, <- errors_are_binomial by lia.
      unfold error_chance, chance. rewrite <- (sample_plus P HP).
      + apply sample_ext. intros s _. cbn [Nat.add].
        by_cases (errors s <= S j)%nat; by_cases (errors s <= j)%nat; by_cases (errors s = S j);
          lra || lia.
      + exact (event_statistic n (fun k => (k <= j)%nat)).
      + exact (event_statistic n (fun k => k = S j)).
  Qed.

  (** The induction finds the largest count below m whose tail is less than delta. *)
  Lemma small_tails_are_rare n delta m : 0 <= delta -> (m <= S n)%nat ->
    error_chance n (fun k => (k < m)%nat /\ binomial_tail n p k < delta) <= delta.
  Proof.
    intros Hdelta. induction m as [| m IH]; intros Hm.
    { rewrite error_chance_never; [exact Hdelta | lia]. }
    destruct (Rlt_le_dec (binomial_tail n p m) delta) as [Small | Large].
    - apply Rle_trans with (binomial_tail n p m); [| lra].
      rewrite <- errors_tail by lia. apply error_chance_le. lia.
    - eapply Rle_trans; [| apply IH; lia]. apply error_chance_le. intros k [Hk Small].
      split; [| exact Small]. destruct (Nat.eq_dec k m) as [-> | Other]; [lra | lia].
  Qed.

  Lemma tail_is_large n delta : 0 <= delta ->
    with_probability P n (1 - delta) (fun s => binomial_tail n p (errors s) >= delta).
  Proof.
    intros Hdelta. pose (fails k := (k < S n)%nat /\ binomial_tail n p k < delta).
    apply with_probability_weaken with (fun s => indicator (fails (errors s)) < 1).
    - apply (markov P HP n _ delta (event_statistic n fails)).
      + intros s _. apply indicator_range.
      + exact (small_tails_are_rare n delta (S n) Hdelta (le_n _)).
    - intros s Length Holds. apply Rnot_lt_ge. intros Small.
      rewrite indicator_true in Holds; [lra |]. split; [| exact Small].
      pose proof (errors_le_length s). lia.
  Qed.
End Errors.

Theorem held_out_bound_holds : held_out_bound.
Proof.
  intros Z P errs n delta HP Herror [Hdelta%Rlt_le _].
  apply (with_probability_weaken _ _ _ _ _ (tail_is_large P errs HP Herror n delta Hdelta)).
  intros s _ Large. apply (sup_where_spec _ (fun r => r) 1).
  - intros r [Range _]. apply Range.
  - split; [| exact Large]. exact (mean_range P HP _ 0 1 Herror (fun z => indicator_range _)).
Qed.
