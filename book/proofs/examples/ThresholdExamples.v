(** Thresholds on uniform data meet the hypotheses of R1, R2, R2b and R3. *)
From VRM Require Import Problem Suprema Steps.

(** Every label is positive, and the classifier f says so only above [threshold f]. The loss is
    0-1. The vicinity adds uniform noise on [-1/2, 1/2] to the point. *)
Definition jitter (x : pairs line line) : line := fst x + (snd x + - (1 / 2)).

Definition thresholds {I} (threshold : I -> R) : problem line := {|
  truth := uniform;
  vicinity z := fun f => uniform (fun e => f (jitter (z, e)));
  class := I;
  loss f := below (threshold f);
  low := 0;
  high := 1 |}.

Lemma jitter_measurable : measurable_map jitter.
Proof.
  apply map_into_line, measurable_plus; [| apply measurable_plus].
  - exact (proj1 (map_into_line _) (map_fst _ map_identity)).
  - exact (proj1 (map_into_line _) (map_snd _ map_identity)).
  - apply measurable_const.
Qed.

Definition ramp t z := Rmax 0 (Rmin (t + 1 / 2 - z) 1).

Ltac ramp_cases := unfold ramp, Rmax, Rmin; repeat destruct Rle_dec; lra.

Section Thresholds.
  Context {I : Type} (threshold : I -> R).
  Let p := thresholds threshold.

  Lemma phi_is_ramp f z : phi p f z = ramp (threshold f) z.
  Proof.
    etransitivity; [| exact (uniform_cdf _)]. apply (mean_ext uniform). intro e.
    apply indicator_iff. unfold jitter. cbn [fst snd]. lra.
  Qed.

  Lemma thresholds_measurable : inhabited I -> measurable_problem p.
  Proof.
    intros HI. split; [| split; [| split; [| split]]].
    - split; [exact HI |]. split; [exact Rlt_0_1 |]. intros f z. apply indicator_range.
    - exact uniform_probability.
    - intro z. exact (image_probability _ _ uniform_probability
        (map_after _ _ jitter_measurable (map_pair _ _ (map_const z) map_identity))).
    - intro f. exact (below_measurable _).
    - intro f. exact (bounded_inner_mean _ _ uniform_probability
        (bounded_after _ _ (below_measurable (threshold f)) jitter_measurable)).
  Qed.

  (** The threshold 1 errs on all of [0, 1], but the noise rescues some points near 1. *)
  Lemma thresholds_nontrivial f : threshold f = 1 -> nontrivial p.
  Proof.
    intros One. exists f.
    pose proof (phi_measurable p (thresholds_measurable (inhabits f)) f) as Hphi. split.
    - apply (varies_if_it_falls _ (1 / 2) (3 / 4) 1 (3 / 4) Hphi); try lra;
        intros z Side; rewrite phi_is_ramp, One; ramp_cases.
    - assert (Rescued : uniform (phi p f) <= uniform (step (3 / 4) 1 (3 / 4))).
      { apply (mean_le _ uniform_probability _ _ Hphi (step_measurable _ _ _)). intro z.
        rewrite phi_is_ramp, One.
        destruct (step_cases (3 / 4) 1 (3 / 4) z) as [[Side ->] | [Side ->]]; ramp_cases. }
      change (uniform (below (threshold f)) - uniform (phi p f) <> 0).
      rewrite mean_step in Rescued by lra. rewrite mean_below; lra.
  Qed.

  Lemma smoothed_distance f h z : threshold f <= threshold h ->
    Rabs (phi p f z - phi p h z) <= threshold h - threshold f.
  Proof. intros Order. rewrite !phi_is_ramp. apply Rabs_range. ramp_cases. Qed.

  Lemma vicinal_distance f h z : threshold f <= threshold h ->
    vicinity p z (fun v => Rabs (loss p f v - loss p h v)) <= threshold h - threshold f.
  Proof.
    intros Order. pose proof (thresholds_measurable (inhabits f)) as Hp.
    rewrite (mean_ext _ _ (fun v => loss p h v - loss p f v)).
    - rewrite (mean_minus _ (vicinity_probability p Hp z) _ _
        (loss_measurable p Hp h) (loss_measurable p Hp f)).
      pose proof (proj1 (Rabs_range _ _) (smoothed_distance f h z Order)) as Close.
      unfold phi in Close. lra.
    - intro v. rewrite Rabs_minus_sym. apply Rabs_pos_eq, Rge_le, Rge_minus, Rle_ge, indicator_le.
      lra.
  Qed.
End Thresholds.

(** The two thresholds 1 and 1/2. *)
Theorem example_for_R1_holds : example_for_R1.
Proof.
  set (threshold (f : bool) := if f then 1 else 1 / 2).
  exists line, (thresholds threshold), [true; false]. split; [| split].
  - exact (thresholds_measurable threshold (inhabits true)).
  - exact (thresholds_nontrivial threshold true eq_refl).
  - intros []; cbn; tauto.
Qed.

(** ** The infinitely many thresholds 1, 1/2, 1/3 and so on *)

Definition harmonic (n : nat) := / (INR n + 1).

Lemma harmonic_first : harmonic 0 = 1.
Proof. unfold harmonic. cbn. lra. Qed.

Lemma harmonic_falls m n : (m < n)%nat -> harmonic n < harmonic m.
Proof. intros Order%lt_INR. pose proof (pos_INR m). apply Rinv_lt_contravar; nra. Qed.

Lemma harmonic_range n : 0 < harmonic n <= 1.
Proof.
  pose proof (pos_INR n). split; [apply Rinv_0_lt_compat; lra |].
  rewrite <- Rinv_1. apply Rinv_le_contravar; lra.
Qed.

Lemma infinitely_many_smoothed_losses members : let p := thresholds harmonic in
  exists f, ~ In (phi p f) (map (phi p) members).
Proof.
  intro p. set (f := S (list_max members)). exists f. intros (h & Same & Member)%in_map_iff.
  assert (Earlier : (h < f)%nat).
  { apply le_n_S. revert h Member Same.
    pose proof (proj1 (list_max_le members _) (le_n _)) as All. rewrite Forall_forall in All.
    auto. }
  pose proof (harmonic_falls h f Earlier). pose proof (harmonic_range h).
  pose proof (harmonic_range f). apply (f_equal (fun g : line -> R => g (1 / 2))) in Same.
  revert Same. unfold p. rewrite !phi_is_ramp. ramp_cases.
Qed.

(** Once a threshold is within the radius of 0, it covers all the later ones. *)
Lemma harmonic_net radius : 0 < radius ->
  exists centres, forall f, exists h, In h centres /\ 0 <= harmonic h - harmonic f <= radius.
Proof.
  intros Hradius. destruct (archimed_cor1 radius Hradius) as ([| last] & Small & Positive); [lia |].
  rewrite S_INR in Small. fold (harmonic last) in Small.
  exists (seq 0 (S last)). intro f. destruct (le_lt_dec f last) as [Early | Late].
  - exists f. split; [apply in_seq; lia | lra].
  - exists last. split; [apply in_seq; lia |].
    pose proof (harmonic_falls last f Late). pose proof (harmonic_range f). lra.
Qed.

Lemma harmonic_covers radius : 0 < radius -> let p := thresholds harmonic in
  exists C, forall N, (0 < N)%nat ->
    always_covered p N radius C /\ counts_a_cover p N radius (fun _ => C).
Proof.
  intros Hradius p. destruct (harmonic_net radius Hradius) as [centres Net].
  exists (size centres). intros N HN.
  assert (Average : forall (s : list line) d, length s = N ->
    (forall z, d z <= radius) -> average s d <= radius).
  { intros s d Hs Close. rewrite <- (average_const s radius) by lia. now apply average_le. }
  split; [| split; [exact (bounded_const _) |]];
    intros s Hs; exists centres; (split; [| apply Rle_refl]);
    intro f; destruct (Net f) as (h & Member & Close); exists h; (split; [exact Member |]);
    apply (Average s _ Hs); intro z; apply Rle_trans with (2 := proj2 Close).
  - apply vicinal_distance. lra.
  - apply smoothed_distance. lra.
Qed.

Theorem example_for_R2_R2b_R3_holds : example_for_R2_R2b_R3.
Proof.
  pose proof (thresholds_measurable harmonic (inhabits O)) as Hp.
  assert (Countable : countable nat) by (exists (fun n => n); intro n; now exists n).
  destruct (suprema_are_often_measurable_holds _ _ Hp (or_introl Countable)) as [Smoothed Plain].
  exists line, line, (thresholds harmonic), uniform, jitter.
  split; [exact (conj Hp Smoothed) |]. split; [exact Plain |].
  split; [exact (conj uniform_probability (conj jitter_measurable (fun _ _ => eq_refl))) |].
  split; [exact (thresholds_nontrivial harmonic O harmonic_first) |].
  exact (conj infinitely_many_smoothed_losses harmonic_covers).
Qed.
