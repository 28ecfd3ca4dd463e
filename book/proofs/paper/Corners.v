(** The corners of the unit square, and tosses of a coin, for the counterexamples. *)
From Coquelicot Require Import Rcomplements.
From VRM Require Export Finite Ghosts.

(** [Corner x y] has the coordinate 1 for true, and 0 for false. *)
Inductive corner := Corner (x y : bool).

Definition bit (b : bool) : R := if b then 1 else 0.

Definition corners : domain.
Proof.
  refine {| point := corner;
            x_of := fun '(Corner x _) => bit x;
            y_of := fun '(Corner _ y) => bit y |}.
  - abstract (intros [[] []] [[] []]; simpl; intros; reflexivity || lra).
  - intros [x y] [x' y']. now exists (Corner x y').
Defined.

Definition origin : corners := Corner false false.

Section Coin.
  Context {Z : Type} (heads tails : Z).

  (** s is a possible result of n tosses. *)
  Definition tosses n s := length s = n /\ incl s [heads; tails].

  Lemma tosses_cons n s : tosses n s -> tosses (S n) (heads :: s) /\ tosses (S n) (tails :: s).
  Proof. intros [<- Possible]. repeat split; apply incl_cons; simpl; auto. Qed.

  Lemma tosses_le n : forall F G, (forall s, tosses n s -> F s <= G s) ->
    sample (coin heads tails) n F <= sample (coin heads tails) n G.
  Proof.
    induction n as [| n IH]; intros F G Le.
    - apply Le. split; [reflexivity | apply incl_nil_l].
    - apply Rmult_le_compat_r; [lra |].
      apply Rplus_le_compat; apply IH; intros s Tossed; now apply Le, tosses_cons.
  Qed.

  Lemma tosses_at_least n c F :
    (forall s, tosses n s -> c <= F s) -> c <= sample (coin heads tails) n F.
  Proof.
    intros Le. rewrite <- (finite_const _ (sample_finite _ n (coin_finite heads tails)) c).
    now apply tosses_le.
  Qed.

  (** Whatever the later tosses, one of the two first tosses gives the ghosts a count of heads
      that differs from the sample's. So X is at least b half of the time. *)
  Lemma counts_often_differ n s X a b : heads <> tails -> (0 < n)%nat ->
    (forall ghosts, tosses n ghosts -> a <= X ghosts) ->
    (forall ghosts, tosses n ghosts -> ~ Permutation ghosts s -> b <= X ghosts) ->
    (a + b) / 2 <= sample (coin heads tails) n X.
  Proof.
    intros Sides Positive Always Differ. destruct n as [| n]; [lia |].
    apply Rmult_le_compat_r; [lra |].
    rewrite <- (finite_plus _ (sample_finite _ n (coin_finite heads tails))).
    apply tosses_at_least. intros rest [Heads Tails]%tosses_cons.
    destruct (classic (Permutation (heads :: rest) s)) as [Same | Other].
    - apply Rplus_le_compat; [exact (Always _ Heads) |]. apply (Differ _ Tails). intros Also.
      apply Sides, Permutation_length_1, (Permutation_app_inv_r rest).
      exact (Permutation_trans Same (Permutation_sym Also)).
    - rewrite Rplus_comm. exact (Rplus_le_compat _ _ _ _ (Differ _ Heads Other) (Always _ Tails)).
  Qed.
End Coin.

Lemma matched_tosses {Z : domain} (heads tails : Z) n s ghosts paired ghost z :
  tosses heads tails n s -> tosses heads tails n ghosts -> matched s ghosts paired ->
  In (ghost, z) paired -> In ghost [heads; tails] /\ In z [heads; tails].
Proof.
  intros [_ Sample] [_ Ghosts] Matched [Ghost Point]%(matched_in _ _ _ Matched).
  exact (conj (Ghosts _ Ghost) (Sample _ Point)).
Qed.

Lemma large_size x : exists N, (0 < N)%nat /\ x < INR N.
Proof.
  destruct (nfloor_ex (Rabs x) (Rabs_pos x)) as [n Floor]. pose proof (Rle_abs x).
  exists (S n). rewrite S_INR. split; [lia | lra].
Qed.

(** No constant saves a bound that falls exponentially. *)
Lemma decay c rate level : 0 < rate -> 0 < level ->
  exists N, (0 < N)%nat /\ c * exp (- rate * INR N) < level.
Proof.
  intros Rate Level. destruct (large_size (c / (level * rate))) as (N & Positive & Large).
  exists N. split; [exact Positive |].
  apply Rlt_div_l in Large; [| nra]. rewrite Ropp_mult_distr_l_reverse, exp_Ropp.
  apply Rlt_div_l; [apply exp_pos |]. pose proof (exp_ineq1_le (rate * INR N)). nra.
Qed.
