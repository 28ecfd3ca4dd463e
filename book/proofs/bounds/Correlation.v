(** How well a class follows random signs, and how little one sign or one point matters. *)
From VRM Require Export Concentration Signs Suprema.

(** ** Correlations

    These are sums, not averages: [mean_correlation] is n times the Rademacher average. *)

Definition correlation {I Z} (H : I -> Z -> R) signs s := sup (fun f => dot signs s (H f)).
Definition mean_correlation {I Z} (H : I -> Z -> R) n s :=
  fair_signs n (fun signs => correlation H signs s).

Record centred_class {I Z} (H : I -> Z -> R) c : Prop := {
  has_member : inhabited I;
  half_width_positive : 0 < c;
  centred_range : forall f z, - c <= H f z <= c }.

Section Correlation.
  Context {I Z : Type} (H : I -> Z -> R) (c : R) (Centred : centred_class H c).
  Let HI := has_member H c Centred.
  Let Hc := half_width_positive H c Centred.
  Let Range := centred_range H c Centred.

  Lemma term_bounded_above e z : bounded_above (fun f => e * H f z).
  Proof.
    exists (Rabs e * c). intro f. pose proof (Range f z). unfold Rabs. destruct Rcase_abs; nra.
  Qed.

  Lemma dot_bounded_above weights s : bounded_above (fun f => dot weights s (H f)).
  Proof.
    exists (sum weights Rabs * c). intro f. apply Rabs_range, dot_bound; [exact (Rlt_le _ _ Hc) |].
    intro z. apply Rabs_range, Range.
  Qed.

  Lemma dot_le_correlation signs s f : dot signs s (H f) <= correlation H signs s.
  Proof. exact (le_sup _ (dot_bounded_above signs s) f). Qed.

  Lemma correlation_flips s : flips_by (fun signs => correlation H signs s) (2 * c).
  Proof.
    intros before after. set (up := before ++ 1 :: after). set (down := before ++ -1 :: after).
    assert (Each : forall f, - (2 * c) <= dot up s (H f) - dot down s (H f) <= 2 * c).
    { intro f. exact (dot_flips (H f) c s (Rlt_le _ _ Hc) (Range f) before after). }
    enough (correlation H up s <= correlation H down s + 2 * c /\
            correlation H down s <= correlation H up s + 2 * c) by lra.
    split; apply (sup_le_sup _ _ _ HI (dot_bounded_above _ s)); intro f; specialize (Each f); lra.
  Qed.

  (** Averaged over its sign, a point adds between 0 and c to a supremum. *)
  Lemma one_signed_point g z : bounded_above g ->
    sup g <= / 2 * (sup (fun f => g f + 1 * H f z) + sup (fun f => g f + -1 * H f z)) <= sup g + c.
  Proof.
    intros Hg. split.
    - apply (sup_le _ _ HI). intro f.
      pose proof (fun e => le_sup _ (bounded_above_plus _ _ Hg (term_bounded_above e z)) f) as Le.
      generalize (Le 1) (Le (-1)). cbv beta. lra.
    - enough (sup (fun f => g f + 1 * H f z) <= sup g + c /\
              sup (fun f => g f + -1 * H f z) <= sup g + c) by lra.
      split; apply (sup_le_sup _ _ _ HI Hg); intro f; pose proof (Range f z); lra.
  Qed.

  (** The offset g holds the points that the induction has passed. *)
  Lemma offset_correlation_moves z z' after before : forall g, bounded_above g ->
    let mean s := fair_signs (length before + S (length after))
      (fun signs => sup (fun f => g f + dot signs s (H f))) in
    mean (before ++ z :: after) <= mean (before ++ z' :: after) + c.
  Proof.
    induction before as [| y before IH]; intros g Hg; cbn [length app Nat.add].
    - pose proof (fair_signs_finite (length after)) as Finite.
      rewrite !fair_signs_step, <- (finite_const _ Finite c), <- (finite_plus _ Finite).
      apply fair_signs_le. intros signs _. set (rest f := g f + dot signs after (H f)).
      assert (Split : forall e y, sup (fun f => g f + dot (e :: signs) (y :: after) (H f))
        = sup (fun f => rest f + e * H f y)).
      { intros. apply sup_ext. intro f. rewrite dot_cons. unfold rest. ring. }
      assert (Hrest : bounded_above rest).
      { exact (bounded_above_plus _ _ Hg (dot_bounded_above _ _)). }
      rewrite !Split. generalize (one_signed_point rest z Hrest) (one_signed_point rest z' Hrest).
      lra.
    - set (n := (length before + S (length after))%nat) in *.
      assert (Split : forall s,
        fair_signs (S n) (fun signs => sup (fun f => g f + dot signs (y :: s) (H f)))
        = coin 1 (-1) (fun e =>
            fair_signs n (fun signs => sup (fun f => g f + e * H f y + dot signs s (H f))))).
      { intro s. apply (mean_ext (coin 1 (-1))). intro e. apply (mean_ext (fair_signs n)).
        intro signs. apply sup_ext. intro f. rewrite dot_cons. ring. }
      pose proof (fun e => IH _ (bounded_above_plus _ _ Hg (term_bounded_above e y))) as Given.
      rewrite !Split. generalize (Given 1) (Given (-1)). unfold coin. cbv beta zeta. lra.
  Qed.

  Lemma mean_correlation_moves n : moves_by n (mean_correlation H n) c.
  Proof.
    intros before z z' after <-. rewrite app_length.
    assert (Offset : forall n s, mean_correlation H n s
      = fair_signs n (fun signs => sup (fun f => 0 + dot signs s (H f)))).
    { intros. apply (mean_ext (fair_signs _)). intro. apply sup_ext. intro. ring. }
    assert (Zero : bounded_above (fun _ : I => 0)) by (exists 0; intro; lra).
    rewrite !Offset. generalize (offset_correlation_moves z z' after before _ Zero).
    cbn [length]. lra.
  Qed.

  (** This is the book's G' - 2 Rad. The book allows it 6c, where 4c is enough. *)
  Lemma surplus_moves n G : moves_by n G (2 * c) ->
    moves_by n (fun s => G s - 2 * mean_correlation H n s) (4 * c).
  Proof.
    intros Moves before z z' after Length.
    assert (Length' : length (before ++ z' :: after) = n) by now rewrite app_length in *.
    pose proof (Moves before z z' after Length).
    pose proof (mean_correlation_moves n before z' z after Length'). lra.
  Qed.
End Correlation.
