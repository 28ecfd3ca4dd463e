(** A finite class has a smallest cover. Lemmas that compute covering and entropy numbers. *)
From Coq Require Import Wf_nat.
From VRM Require Export Ghosts.

Section Covers.
  Context {I Z : Type} (F : I -> Z -> R) (radius : R) (s : list Z).

  Definition apart f h := average s (fun z => Rabs (F f z - F h z)).

  Lemma apart_self f : apart f f = 0.
  Proof.
    unfold apart, average. rewrite (sum_ext _ _ (fun _ => 0)), sum_const; [lra |].
    intros z _. now rewrite Rminus_diag_eq, Rabs_R0.
  Qed.

  Lemma apart_sym f h : apart f h = apart h f.
  Proof. unfold apart, average. f_equal. apply sum_ext. intros z _. apply Rabs_minus_sym. Qed.

  Lemma members_cover members :
    0 <= radius -> (forall f, In f members) -> covers F radius s members.
  Proof.
    intros Radius All f. exists f. split; [apply All |]. fold (apart f f). now rewrite apart_self.
  Qed.

  Lemma covering_number_is centres : covers F radius s centres ->
    (forall other, covers F radius s other -> size centres <= size other) ->
    covering_number F radius s = size centres.
  Proof.
    intros Cover Least. unfold covering_number, inf_where.
    enough (- size centres <= sup_where (covers F radius s) (fun l => - size l) <= - size centres)
      by lra.
    apply (sup_where_spec _ (fun l => - size l)); [| exact Cover].
    intros other Other%Least. lra.
  Qed.

  Lemma smallest_cover_exists some :
    covers F radius s some -> exists centres, smallest_cover F radius s centres.
  Proof.
    intros Some.
    pose (possible n := exists centres, covers F radius s centres /\ length centres = n).
    destruct (dec_inh_nat_subset_has_unique_least_element possible (fun n => classic _))
      as (n & ((centres & Cover & <-) & Least) & _).
    { now exists (length some), some. }
    exists centres. split; [exact Cover |]. symmetry. apply covering_number_is; [exact Cover |].
    intros other Other. apply le_INR, Least. now exists other.
  Qed.

  Lemma one_centre h : (forall f, apart f h <= radius) -> covering_number F radius s = 1.
  Proof.
    intros Near. apply (covering_number_is [h]).
    - intro f. exists h. split; [now left | apply Near].
    - intros other Other. destruct (Other h) as (centre & Member & _).
      exact (size_at_least_one _ _ Member).
  Qed.
End Covers.

Theorem smallest_covers_exist_holds : smallest_covers_exist.
Proof.
  intros I Z F members radius s All Radius _.
  now apply (smallest_cover_exists F radius s members), members_cover.
Qed.

Lemma covering_number_of_one {Z} (F : unit -> Z -> R) radius s :
  0 <= radius -> covering_number F radius s = 1.
Proof. intros Radius. apply (one_centre F radius s tt). intros []. now rewrite apart_self. Qed.

Lemma covering_number_of_two {Z} (F : bool -> Z -> R) radius s :
  0 <= radius -> covering_number F radius s = 1 + indicator (radius < apart F s true false).
Proof.
  intros Radius. destruct (Rlt_le_dec radius (apart F s true false)) as [Far | Near].
  - rewrite indicator_true by exact Far. apply (covering_number_is F radius s [true; false]).
    + apply members_cover; [exact Radius |]. intros []; simpl; auto.
    + intros [| centre [| second rest]] Cover.
      * destruct (Cover true) as (h & [] & _).
      * destruct (Cover (negb centre)) as (h & [<- | []] & Near).
        fold (apart F s (negb centre) centre) in Near.
        destruct centre; [rewrite apart_sym in Near |]; simpl in Near; lra.
      * apply le_INR. simpl. lia.
  - rewrite indicator_false, Rplus_0_r by lra. apply (one_centre F radius s false).
    intros []; [exact Near | now rewrite apart_self].
Qed.

(** The point z shows that each supremum is over a set that is not empty. *)
Section Entropy.
  Context {Z : domain} (p : problem Z) (z : Z) (xi : R) (N : nat).

  Lemma entropy_range a b :
    (forall paired, a <= covering_number (difference p) xi paired <= b) -> a <= entropy p xi N <= b.
  Proof.
    intros Range. pose proof (Range (repeat (z, z) N)) as Example.
    pose proof (sup_where_spec (fun paired => length paired = N) _ b (repeat (z, z) N)
      (fun paired _ => proj2 (Range paired)) (repeat_length _ _)) as Between.
    unfold entropy. lra.
  Qed.

  Lemma local_entropy_is r c : 0 <= r ->
    (forall paired, length paired = N -> (forall u v, In (u, v) paired -> distance u v <= 2 * r) ->
       covering_number (difference p) xi paired = c) ->
    local_entropy p xi r N = c.
  Proof.
    intros Radius Constant. set (equal := repeat (z, z) N).
    assert (Length : length equal = N) by apply repeat_length.
    assert (Close : forall u v, In (u, v) equal -> distance u v <= 2 * r).
    { intros u v [= -> ->]%repeat_spec. rewrite distance_self. lra. }
    pose proof (Constant equal Length Close) as Example.
    enough (covering_number (difference p) xi equal <= local_entropy p xi r N <= c) by lra.
    apply sup_where_spec; [| now split]. intros paired [Count Near]. right. now apply Constant.
  Qed.
End Entropy.
