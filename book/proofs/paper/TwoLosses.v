(** Problems whose class holds two losses, 0 and f. They refute Theorem 6 and Lemma 7. *)
From VRM Require Export Finite Covers.

Section TwoLosses.
  Context {Z : domain} (P : law Z) (V : Z -> law Z) (f : Z -> R).

  Definition zero_or : problem Z := {|
    truth := P;
    vicinity := V;
    class := bool;
    loss := fun member => if member then f else fun _ => 0;
    low := 0;
    high := 1 |}.

  Hypothesis HV : forall z, finite (V z).

  Lemma zero_or_small : finite P -> (forall z, 0 <= f z <= 1) -> small_problem zero_or.
  Proof.
    intros HP Range. split.
    - split; [exact (inhabits true) |]. split; [simpl; lra |].
      intros [] z; simpl; [apply Range | lra].
    - repeat split; [exact HP | exact HV |]. exists [true; false]. intros []; simpl; auto.
  Qed.

  Lemma zero_or_lipschitz lambda :
    (forall z, Rabs (V z f) <= lambda * Rabs (f z)) -> lipschitz zero_or lambda.
  Proof.
    intros Shrinks [] [] z; unfold phi; simpl; rewrite ?(finite_const _ (HV z)).
    - rewrite !Rminus_diag_eq, Rabs_R0 by reflexivity. lra.
    - rewrite !Rminus_0_r. apply Shrinks.
    - rewrite !Rminus_0_l, !Rabs_Ropp. apply Shrinks.
    - rewrite Rminus_0_r, Rabs_R0. lra.
  Qed.

  Lemma cover_of_losses radius s : 0 <= radius ->
    covering_number (loss zero_or) radius s
    = 1 + indicator (radius < average s (fun z => Rabs (f z))).
  Proof.
    intros Radius. rewrite (covering_number_of_two (loss zero_or)) by exact Radius.
    unfold apart, average. do 4 f_equal. apply sum_ext. intros z _. simpl. f_equal. ring.
  Qed.

  Lemma cover_of_differences radius paired : 0 <= radius ->
    covering_number (difference zero_or) radius paired
    = 1 + indicator (radius < average paired (fun '(ghost, z) => Rabs (f ghost - V z f))).
  Proof.
    intros Radius. rewrite (covering_number_of_two (difference zero_or)) by exact Radius.
    unfold apart, average. do 4 f_equal. apply sum_ext. intros [ghost z] _.
    unfold difference, phi. simpl. rewrite (finite_const _ (HV z)). f_equal. ring.
  Qed.
End TwoLosses.
