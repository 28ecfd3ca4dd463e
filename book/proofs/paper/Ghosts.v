(** A best matching of a sample with its ghosts exists, and what every such matching does. *)
From Coq Require Export Permutation.
From Coq Require Import Epsilon.
From VRM Require Export Sums.

(** ** Existence: there are only finitely many orders *)

Lemma least_in_list {A} (l : list A) (f : A -> R) (S : A -> Prop) a :
  S a -> exists best, S best /\ forall b, In b l -> S b -> f best <= f b.
Proof.
  intros Ha. induction l as [| next l (best & Hbest & Least)].
  - exists a. split; [exact Ha | intros b []].
  - destruct (classic (S next /\ f next <= f best)) as [[Hnext Better] | NoBetter].
    + exists next. split; [exact Hnext |]. intros b [<- | Later] Hb; [lra |].
      specialize (Least b Later Hb). lra.
    + exists best. split; [exact Hbest |]. intros b [<- | Later] Hb; [| now apply Least].
      apply Rnot_lt_le. intros Better. apply NoBetter. split; [exact Hb | lra].
Qed.

(** All lists of n letters. *)
Fixpoint words {A} (letters : list A) n : list (list A) :=
  match n with
  | O => [[]]
  | S n => flat_map (fun a => map (cons a) (words letters n)) letters
  end.

Lemma in_words {A} (letters word : list A) :
  incl word letters -> In word (words letters (length word)).
Proof.
  induction word as [| a word IH]; [now left |]. intros [First Rest]%incl_cons_inv.
  apply in_flat_map. exists a. split; [exact First | apply in_map, IH, Rest].
Qed.

Lemma matched_exists {Z : domain} (s ghosts : list Z) : exists paired, matched s ghosts paired.
Proof.
  destruct (least_in_list (words ghosts (length ghosts)) (fun order => cost (combine order s))
    (Permutation ghosts) ghosts (Permutation_refl _)) as (order & Reordered & Least).
  exists (combine order s), order. repeat split; [exact Reordered |].
  intros other Other. apply Least; [| exact Other].
  rewrite (Permutation_length Other). apply in_words. intro z.
  apply Permutation_in, Permutation_sym, Other.
Qed.

Theorem matchings_exist_holds : matchings_exist.
Proof.
  intros Z. exists (fun s ghosts =>
    proj1_sig (constructive_indefinite_description _ (matched_exists s ghosts))).
  intros s ghosts. apply proj2_sig.
Qed.

(** ** The pairs of a matching *)

Lemma unequal_pair {A} (l : list A) : forall l', length l = length l' -> l <> l' ->
  exists a b, In (a, b) (combine l l') /\ a <> b.
Proof.
  induction l as [| a l IH]; intros [| b l'] Length Differ; try easy.
  destruct (classic (a = b)) as [-> | Unequal].
  - destruct (IH l') as (x & y & Later & Unequal); [now injection Length | congruence |].
    exists x, y. split; [now right | exact Unequal].
  - exists a, b. split; [now left | exact Unequal].
Qed.

Section Pairs.
  Context {Z : domain} (s ghosts : list Z) (paired : list (Z * Z)).
  Hypothesis Matched : matched s ghosts paired.

  Lemma matched_in ghost z : In (ghost, z) paired -> In ghost ghosts /\ In z s.
  Proof.
    destruct Matched as (order & Reordered & -> & _). intros Pair. split.
    - exact (Permutation_in _ (Permutation_sym Reordered) (in_combine_l _ _ _ _ Pair)).
    - exact (in_combine_r _ _ _ _ Pair).
  Qed.

  Lemma matched_unequal : length ghosts = length s -> ~ Permutation ghosts s ->
    exists ghost z, In (ghost, z) paired /\ ghost <> z.
  Proof.
    destruct Matched as (order & Reordered & -> & _). intros Length Differ. apply unequal_pair.
    - now rewrite <- (Permutation_length Reordered).
    - now intros ->.
  Qed.
End Pairs.

Lemma matched_repeat {Z : domain} (z ghost : Z) n paired :
  matched (repeat z n) (repeat ghost n) paired -> paired = repeat (ghost, z) n.
Proof.
  intros (order & ->%Permutation_sym%Permutation_repeat & -> & _).
  induction n as [| n IH]; simpl; congruence.
Qed.

Lemma distance_self {Z : domain} (z : Z) : distance z z = 0.
Proof. unfold distance. rewrite <- sqrt_0. f_equal. ring. Qed.
