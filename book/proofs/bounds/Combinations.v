(** The suprema that [measurable_suprema] makes measurable, taught to the tactic [measurable]. *)
From VRM Require Export Correlation.

Record regular_class {Z : space} {I} (P : law Z) (H : I -> Z -> R) c : Prop := {
  law_is_probability : probability P;
  class_is_centred : centred_class H c;
  members_measurable : forall f, bounded_measurable (H f);
  suprema_measurable : measurable_suprema P H }.

(** G w f combines the mean of H f with its values at points that are measurable in w. *)
Inductive combination {Z W : space} {I} (P : law Z) (H : I -> Z -> R) : (W -> I -> R) -> Prop :=
  | combination_zero : combination P H (fun _ _ => 0)
  | combination_mean : combination P H (fun _ f => P (H f))
  | combination_point z : measurable_map z -> combination P H (fun w f => H f (z w))
  | combination_scale a G : combination P H G -> combination P H (fun w f => a * G w f)
  | combination_plus G K :
      combination P H G -> combination P H K -> combination P H (fun w f => G w f + K w f).

Section Combinations.
  Context {Z W : space} {I : Type} (P : law Z) (H : I -> Z -> R).
  Implicit Types (G K : W -> I -> R) (s : W -> list Z).

  Lemma combination_minus G K :
    combination P H G -> combination P H K -> combination P H (fun w f => G w f - K w f).
  Proof.
    intros HG HK. replace (fun w f => G w f - K w f) with (fun w f => G w f + -1 * K w f).
    - exact (combination_plus P H _ _ HG (combination_scale P H _ _ HK)).
    - extensionality w. extensionality f. ring.
  Qed.

  Lemma combination_dot n s : random_list n s ->
    forall weights, combination P H (fun w f => dot weights (s w) (H f)).
  Proof.
    intros Hs. pattern n, s. revert n s Hs. apply random_list_rect.
    - intros [| a weights]; exact (combination_zero P H).
    - intros n z s Hz _ IH [| a weights]; [exact (combination_zero P H) |].
      exact (combination_plus P H _ _
        (combination_scale P H a _ (combination_point P H z Hz)) (IH weights)).
  Qed.

  Lemma combination_deviations n s : random_list n s ->
    combination P H (fun w f => sum (s w) (fun z => P (H f) - H f z)).
  Proof.
    intros Hs. pattern n, s. revert n s Hs. apply random_list_rect.
    - exact (combination_zero P H).
    - intros n z s Hz _ IH. refine (combination_plus P H (fun w f => _ - H f (z w)) _ _ IH).
      exact (combination_minus _ _ (combination_mean P H) (combination_point P H z Hz)).
  Qed.

  Definition in_standard_form G := exists c weights s, random_list (length weights) s /\
    forall w f, G w f = c * P (H f) + dot weights (s w) (H f).

  Lemma standard_form_ext G K :
    (forall w f, G w f = K w f) -> in_standard_form G -> in_standard_form K.
  Proof.
    intros Same (c & weights & s & Hs & Form). exists c, weights, s. split; [exact Hs |].
    intros. now rewrite <- Same.
  Qed.

  Lemma standard_form_add G : combination P H G ->
    forall a K, in_standard_form K -> in_standard_form (fun w f => a * G w f + K w f).
  Proof.
    induction 1 as [| | z Hz | b G _ IH | G G' _ IH _ IH']; intros a K HK.
    - revert HK. apply standard_form_ext. intros. ring.
    - destruct HK as (c & weights & s & Hs & Form). exists (a + c), weights, s.
      split; [exact Hs |]. intros. rewrite Form. ring.
    - destruct HK as (c & weights & s & Hs & Form). exists c, (a :: weights), (fun w => z w :: s w).
      split; [exact (random_cons _ z s Hz Hs) |]. intros. rewrite Form, dot_cons. ring.
    - generalize (IH (a * b) K HK). apply standard_form_ext. intros. ring.
    - generalize (IH a _ (IH' a K HK)). apply standard_form_ext. intros. ring.
  Qed.

  Lemma standard_form G : combination P H G -> in_standard_form G.
  Proof.
    intros HG. apply (standard_form_ext (fun w f => 1 * G w f + 0)); [intros; ring |].
    apply (standard_form_add G HG 1 (fun _ _ => 0)). exists 0, [], (fun _ => []).
    split; [exact random_nil |]. intros. cbn. ring.
  Qed.

  Context (c : R) (Regular : regular_class P H c).

  Lemma bounded_sup G : combination P H G -> bounded_measurable (fun w => sup (G w)).
  Proof.
    intros (a & weights & s & Hs & Form)%standard_form.
    eapply bounded_ext; [intro w; symmetry; exact (sup_ext _ _ (Form w)) |].
    exact (bounded_statistic _ _ s (suprema_measurable P H c Regular a weights) Hs).
  Qed.

  Lemma combination_bounded_above G w : combination P H G -> bounded_above (G w).
  Proof.
    intros (a & weights & s & _ & Form)%standard_form. destruct Regular as [HP [_ _ Range] HH _].
    destruct (uniform_bound P H _ _ HP HH Range a weights) as [k Bound].
    exists k. intro f. rewrite Form. apply Bound.
  Qed.
End Combinations.

(** A fixed function of the member, such as a weighted sum over fixed points. *)
Definition fixed_combination {Z : space} {I} (P : law Z) (H : I -> Z -> R) (g : I -> R) :=
  forall W : space, combination P H (fun _ : W => g).

Ltac combination :=
  cbn beta;
  lazymatch goal with |- combination ?P ?H ?G =>
    lazymatch G with
    | fun _ _ => 0 => exact (combination_zero P H)
    | fun _ f => P (H f) => exact (combination_mean P H)
    | fun w f => H f (@?z w) => refine (combination_point P H z _); measurable
    | fun w f => ?a * @?G w f => refine (combination_scale P H a G _); combination
    | fun w f => @?G w f + @?K w f => refine (combination_plus P H G K _ _); combination
    | fun w f => @?G w f - @?K w f => refine (combination_minus P H G K _ _); combination
    | fun w f => dot ?weights (@?s w) (H f) => eapply (combination_dot P H _ s); measurable
    | fun w f => sum (@?s w) _ => eapply (combination_deviations P H _ s); measurable
    | _ => match goal with Fixed : fixed_combination P H _ |- _ => exact (Fixed _) end
    end
  end.

#[export] Hint Extern 1 (bounded_measurable _) =>
  lazymatch goal with
    Regular : regular_class ?P ?H ?c |- bounded_measurable (fun w => sup (@?G w)) =>
    refine (bounded_sup P H c Regular G _); combination
  end : measurable.
