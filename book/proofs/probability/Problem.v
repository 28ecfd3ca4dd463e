(** First facts about a learning problem, with the book's eq. H.1. *)
From VRM Require Export Concentration.

Section Problem.
  Context {Z : space} (p : problem Z) (Hp : measurable_problem p).

  Lemma truth_probability : probability (truth p).
  Proof. apply Hp. Qed.
  Lemma vicinity_probability z : probability (vicinity p z).
  Proof. apply Hp. Qed.
  Lemma loss_measurable f : bounded_measurable (loss p f).
  Proof. destruct Hp as (_ & _ & _ & H & _). exact (H f). Qed.
  Lemma phi_measurable f : bounded_measurable (phi p f).
  Proof. destruct Hp as (_ & _ & _ & _ & H). exact (H f). Qed.
  Lemma class_inhabited : inhabited (class p).
  Proof. apply Hp. Qed.
  Lemma B_positive : 0 < B p.
  Proof. destruct Hp as [(_ & H & _) _]. unfold B. lra. Qed.
  Lemma loss_range f z : low p <= loss p f z <= high p.
  Proof. destruct Hp as [(_ & _ & H) _]. apply H. Qed.

  Lemma phi_range f z : low p <= phi p f z <= high p.
  Proof.
    exact (mean_range _ (vicinity_probability z) _ _ _ (loss_measurable f) (loss_range f)).
  Qed.

  Lemma bias_le_Omega f : bias p f <= Omega p.
  Proof.
    apply (sup_spec (bias p) (B p)). intro h. unfold bias, risk, B.
    pose proof (mean_range _ truth_probability _ _ _ (loss_measurable h) (loss_range h)).
    pose proof (mean_range _ truth_probability _ _ _ (phi_measurable h) (phi_range h)). lra.
  Qed.

  Lemma gap_le s f : gap p s f <= Omega p + deviation p s f.
  Proof. pose proof (bias_le_Omega f). unfold gap, bias, deviation in *. lra. Qed.
End Problem.

#[export] Hint Resolve truth_probability vicinity_probability : measurable.
#[export] Hint Resolve loss_measurable phi_measurable : measurable.
