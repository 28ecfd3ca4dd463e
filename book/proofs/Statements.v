(** Every machine-checked statement of the book, with the definitions
    that it needs. This file has no proofs. Main.v proves the list
    [checked] at its end, so no other file can change what is claimed.

    Equation numbers are the paper's (arXiv:1811.04351). R1 to R16 are
    the book's labels. The book's appendix D has a key to Coq's
    notation. *)

From Coq Require Import Reals List Permutation.
From Coquelicot Require Import Rbar Lub.
From mathcomp.analysis Require Rstruct lebesgue_integral.
Import ListNotations.
Open Scope R_scope.


(** * 1. Notation *)

(** ** Sums and suprema *)

Definition sum {A} (l : list A) (f : A -> R) : R :=
  fold_right Rplus 0 (map f l).
Definition product {A} (l : list A) (f : A -> R) : R :=
  fold_right Rmult 1 (map f l).
Definition size {A} (l : list A) : R := INR (length l).
Definition average {A} (l : list A) (f : A -> R) : R :=
  sum l f / size l.

(** 1 if A is true, and 0 if not. [sig_not_dec] decides which. *)
Definition indicator (A : Prop) : R :=
  if ClassicalDedekindReals.sig_not_dec A then 1 else 0.

(** Coq gives arbitrary values to an empty or unbounded supremum, to
    x / 0, and to ln, sqrt and Rpower outside their domains. The
    hypotheses below keep every statement clear of them. *)
Definition sup_where {A} (S : A -> Prop) (f : A -> R) : R :=
  real (Lub_Rbar (fun x => exists a, S a /\ x = f a)).
Definition sup {A} (f : A -> R) : R := sup_where (fun _ => True) f.
Definition inf_where {A} (S : A -> Prop) (f : A -> R) : R :=
  - sup_where S (fun a => - f a).

(** ** Distributions and samples *)

(** A distribution is known by its means: [P f] is the mean of f. *)
Definition law (Z : Type) := (Z -> R) -> R.

(** The law of a list of N independent draws from P. *)
Fixpoint sample {Z} (P : law Z) (N : nat) : law (list Z) :=
  fun F =>
    match N with
    | O => F []
    | S n => P (fun z => sample P n (fun s => F (z :: s)))
    end.

Definition chance {Z} (P : law Z) (A : Z -> Prop) : R :=
  P (fun z => indicator (A z)).

(** P has finite support. An atom is a weight and a point. *)
Definition finite {Z} (P : law Z) :=
  exists atoms : list (R * Z),
    Forall (fun atom => 0 <= fst atom) atoms /\
    sum atoms fst = 1 /\
    forall f, P f = sum atoms (fun atom => fst atom * f (snd atom)).

(** ** Probability measures *)

(** Measures and integrals are those of MathComp-Analysis. *)
Module Measures.
  Import ssreflect classical_sets reals Rstruct ereal measure.
  Import lebesgue_measure lebesgue_integral.

  (** A set with a sigma-algebra, and the product of two. *)
  Record space := {
    name : measure_display;
    points :> measurableType name }.
  Definition pairs (Z W : space) : space :=
    {| points := [the measurableType _ of (Z * W)%type] |}.

  Definition bounded_measurable {Z : space} (f : Z -> R) :=
    measurable_fun setT (f : Z -> real_realType) /\
    exists c, forall z, Rabs (f z) <= c.

  Definition measurable_map {Z W : space} (g : Z -> W) :=
    measurable_fun setT g.

  (** P is the integral against some probability measure. *)
  Definition probability {Z : space} (P : law Z) :=
    exists mu : measure real_realType Z,
      mu setT = EFin 1 /\
      forall f, bounded_measurable f -> P f = Rintegral mu setT f.
End Measures.
Export Measures.
Export (coercions) mathcomp.analysis.measure.

(** A bounded measurable function of N points. The last factor of
    [tuples] only ends the tuple, and is never read. *)
Fixpoint tuples (Z : space) (N : nat) : space :=
  match N with O => Z | S n => pairs Z (tuples Z n) end.
Fixpoint to_list {Z : space} N : tuples Z N -> list Z :=
  match N with
  | O => fun _ => []
  | S n => fun w => fst w :: to_list n (snd w)
  end.
Definition statistic {Z : space} N (F : list Z -> R) :=
  bounded_measurable (fun w => F (to_list N w)).

(** G has a mean of at least [level] over samples. G need not be
    measurable: some measurable function below it has such a mean. *)
Definition mean_at_least {Z : space} (P : law Z) N level G :=
  exists F, statistic N F /\ level <= sample P N F /\
    forall s, length s = N -> F s <= G s.

(** The claim holds with probability at least [level]. *)
Definition with_probability {Z : space} (P : law Z) N level claim :=
  mean_at_least P N level (fun s => indicator (claim s)).

(** ** A learning problem *)

(** The vicinity of a point depends on that point alone. Each member
    f of the class has the loss [loss f], between [low] and [high]. *)
Record problem (Z : Type) := {
  truth : law Z;
  vicinity : Z -> law Z;
  class : Type;
  loss : class -> Z -> R;
  low : R;
  high : R }.
Arguments truth {Z}. Arguments vicinity {Z}. Arguments class {Z}.
Arguments loss {Z}. Arguments low {Z}. Arguments high {Z}.

Section Risks.
  Context {Z : Type} (p : problem Z).

  Definition in_range :=
    inhabited (class p) /\ low p < high p /\
    forall f z, low p <= loss p f z <= high p.
  Definition B := high p - low p.

  (** Eqs. 1, 9 and 10. *)
  Definition risk f := truth p (loss p f).
  Definition phi f z := vicinity p z (loss p f).
  Definition vicinal_risk s f := average s (phi f).

  (** The terms of eqs. 11 and 12. *)
  Definition gap s f := risk f - vicinal_risk s f.
  Definition bias f := risk f - truth p (phi f).
  Definition deviation s f := truth p (phi f) - vicinal_risk s f.
  Definition Omega := sup bias.

  Definition is_chosen_by_VRM s f :=
    forall h, vicinal_risk s f <= vicinal_risk s h.
End Risks.

(** Any probability measures, with measurable losses. *)
Definition measurable_problem {Z : space} (p : problem Z) :=
  in_range p /\ probability (truth p) /\
  (forall z, probability (vicinity p z)) /\
  (forall f, bounded_measurable (loss p f)) /\
  (forall f, bounded_measurable (phi p f)).

(** ** Covers *)

(** Definition 5, for the l1 distance on the list s. *)
Definition covers {I Z} (F : I -> Z -> R) radius s centres :=
  forall f, exists h, In h centres /\
    average s (fun z => Rabs (F f z - F h z)) <= radius.
Definition covering_number {I Z} (F : I -> Z -> R) radius s :=
  inf_where (covers F radius s) size.
Definition smallest_cover {I Z} (F : I -> Z -> R) radius s centres :=
  covers F radius s centres /\
  size centres = covering_number F radius s.


(** * 2. The paper's results

    Each is stated so that the paper's claim, as printed, implies it:
    for a special case, with every tie broken in the paper's favour.
    So its negation refutes the paper's claim. *)

(** ** The special case *)

(** A set of inputs times a set of outputs, in the plane. *)
Definition K := 2.
Record domain := {
  point :> Type;
  x_of : point -> R;
  y_of : point -> R;
  one_to_one :
    forall u v, x_of u = x_of v -> y_of u = y_of v -> u = v;
  is_product :
    forall u v, exists w, x_of w = x_of u /\ y_of w = y_of v }.

(** Finite support, a finite class, and losses in [0, 1]. *)
Definition small_problem {Z} (p : problem Z) :=
  in_range p /\ low p = 0 /\ high p = 1 /\
  finite (truth p) /\ (forall z, finite (vicinity p z)) /\
  exists members, forall f : class p, In f members.

(** ** Ghost samples *)

Section Ghosts.
  Context {Z : domain}.

  Definition distance (u v : Z) :=
    sqrt ((x_of Z u - x_of Z v) ^ 2 + (y_of Z u - y_of Z v) ^ 2).

  (** Definition 1: [paired] holds the pairs (ghost, point), with the
      ghosts in an order that has the least total distance. *)
  Definition cost paired :=
    sum paired (fun '(u, v) => distance u v).
  Definition matched (s ghosts : list Z) paired :=
    exists order,
      Permutation ghosts order /\ paired = combine order s /\
      forall other, Permutation ghosts other ->
        cost paired <= cost (combine other s).

  (** A rule that matches every sample with its ghosts. Only lists
      of equal length will matter. *)
  Definition matching (pair_up : list Z -> list Z -> list (Z * Z)) :=
    forall s ghosts, matched s ghosts (pair_up s ghosts).

  (** The mean of X over a sample and its ghosts. *)
  Definition over_both (P : law Z) N X :=
    sample P N (fun s => sample P N (fun ghosts => X s ghosts)).

  (** Eq. 16. *)
  Definition difference (p : problem Z) f '(ghost, z) :=
    loss p f ghost - phi p f z.
End Ghosts.

(** ** Theorem 4 *)

(** Definition 3. *)
Definition cdf_distance {Z : domain} (s : list Z) (u v : Z) :=
  let cdf k t := average s (fun z => indicator (k z <= k t)) in
  sqrt ((cdf (x_of Z) u - cdf (x_of Z) v) ^ 2 +
        (cdf (y_of Z) u - cdf (y_of Z) v) ^ 2).

(** Here c may even depend on P and xi. A sample counts against the
    paper only if every best matching has a far pair. *)
Definition theorem_4 :=
  forall (Z : domain) (P : law Z) xi, finite P -> 0 < xi ->
  exists c, forall N, (0 < N)%nat ->
    over_both P N (fun s ghosts => indicator (
      forall paired, matched s ghosts paired ->
      exists u v, In (u, v) paired /\ cdf_distance s u v > xi))
    <= c * exp (- INR N * xi ^ 2 / (2 * K)).

(** ** Theorem 6 *)

Definition lipschitz {Z} (p : problem Z) lambda :=
  forall f h z,
    Rabs (phi p f z - phi p h z)
    <= lambda * Rabs (loss p f z - loss p h z).

Definition theorem_6_upper_limit :=
  forall (Z : domain) (p : problem Z) lambda xi s ghosts,
    small_problem p -> lipschitz p lambda -> 0 < lambda -> 0 < xi ->
    s <> [] -> length ghosts = length s ->
  exists paired, matched s ghosts paired /\
    covering_number (difference p) xi paired
    <= covering_number (loss p) (xi / (2 + lambda)) s.

Definition theorem_6_lower_limit :=
  forall (Z : domain) (p : problem Z) lambda xi s ghosts,
    small_problem p -> lipschitz p lambda -> 0 < lambda < 1 ->
    0 < xi -> s <> [] -> length ghosts = length s ->
  exists paired, matched s ghosts paired /\
    covering_number (loss p) (xi / (1 - lambda)) s
    <= covering_number (difference p) xi paired.

(** ** Lemma 7 *)

(** Eq. 18: the largest covering number on any N pairs. *)
Definition entropy {Z : domain} (p : problem Z) xi N :=
  sup_where (fun paired => length paired = N)
    (covering_number (difference p) xi).

(** Eq. 19, or more: two points in a ball of radius r are within 2r. *)
Definition local_entropy {Z : domain} (p : problem Z) xi r N :=
  sup_where
    (fun paired => length paired = N /\
       forall u v, In (u, v) paired -> distance u v <= 2 * r)
    (covering_number (difference p) xi).

(** Eq. 20. The paper's exponents differ (N^2 and N xi^2), so any
    positive rate will do. It and c may depend on the problem. The
    paper leaves r open, and its eq. 21 needs r = xi. *)
Definition lemma_7 :=
  forall (Z : domain) (p : problem Z) xi,
    small_problem p -> 0 < xi ->
  exists c rate pair_up, 0 < rate /\ matching pair_up /\
  forall N, (0 < N)%nat ->
    over_both (truth p) N (fun s ghosts =>
      covering_number (difference p) xi (pair_up s ghosts))
    <= local_entropy p xi xi N
       + c * exp (- rate * INR N) * entropy p xi N.

(** ** Theorem 8 *)

Section MainBound.
  Context {Z : domain} (p : problem Z) (xi : R) (N : nat).
  Context (pair_up : list Z -> list Z -> list (Z * Z)).

  (** Eq. 22. The mean holds f fixed, as in the paper's B.4. *)
  Definition Omega_v centres :=
    sup_where (fun f => In f centres) (fun f =>
      over_both (truth p) N (fun s ghosts =>
        average (pair_up s ghosts) (difference p f))).

  (** Eqs. 23 and 24 with b - a = 1. They differ only in M. The
      paper's t is the book's delta. *)
  Definition main_bound M t :=
    1 - t <= over_both (truth p) N (fun s ghosts => indicator (
      exists centres,
        smallest_cover (difference p) (xi / 4)
          (pair_up s ghosts) centres /\
        forall f, gap p s f <= 4 * Omega_v centres
          + sqrt (32 * (ln M - ln (t / 2)) / INR N))).
End MainBound.

(** Here xi and t are free, as printed. This is not the book's
    kindest reading, which ties xi to the bound. *)
Definition theorem_8 :=
  forall (Z : domain) (p : problem Z) xi t N,
    small_problem p -> 0 < xi -> 0 < t < 1 -> INR N >= 8 / xi ^ 2 ->
  exists pair_up, matching pair_up /\
    let mean_cover := over_both (truth p) N (fun s ghosts =>
      covering_number (difference p) (xi / 4) (pair_up s ghosts)) in
    main_bound p xi N pair_up mean_cover t.

(** ** Corollary 9 *)

(** Eq. 24. Here c may depend on everything but N. [main_bound] is
    under Theorem 8, and the entropy numbers are under Lemma 7. *)
Definition corollary_9 :=
  forall (Z : domain) (p : problem Z) xi t,
    small_problem p -> 0 < xi -> 0 < t < 1 ->
  exists c pair_up, 0 < c /\ matching pair_up /\
  forall N, INR N >= 8 / xi ^ 2 ->
    let M := local_entropy p xi xi N
      + c * exp (- INR N * xi ^ 2 / (2 * K)) * entropy p xi N in
    main_bound p xi N pair_up M t.

(** ** Theorem 11 *)

(** In eq. 27, eta, eta1 and eta2 are the bias, the gap and the
    deviation of [learn s], the function that VRM picks on s. *)
Definition condition_28 {Z} (p : problem Z) N learn alpha b1 b2 :=
  forall t, 0 < t ->
    sample (truth p) N (fun s => exp (- t * deviation p s (learn s)))
    <= b1 * exp (- b2 * Rpower t (alpha / (1 + alpha))).

Definition bound_29 c1 c2 alpha tau :=
  1 - c1 * exp (- c2 * Rpower tau (- alpha)).

(** We grant eq. 28 for every exponent, and ask eq. 29 for just one.
    "Absolute" is all that remains: c1 and c2 serve every problem. *)
Definition theorem_11 :=
  exists alpha c1 c2, 0 < alpha /\ 0 < c1 /\ 0 < c2 /\
  forall (Z : domain) (p : problem Z) N learn tau b1 b2,
    small_problem p -> (0 < N)%nat -> 0 < tau -> 0 < b1 -> 0 < b2 ->
    (forall s, is_chosen_by_VRM p s (learn s)) ->
    (forall s, length s = N -> gap p s (learn s) <= tau) ->
    (forall a, 0 < a -> condition_28 p N learn a b1 b2) ->
    chance (sample (truth p) N) (fun s => bias p (learn s) < 0)
    >= bound_29 c1 c2 alpha tau.

(** The repair: c1 and c2 come from alpha, b1 and b2 (the book's
    eq. A.2). It holds for any learner and any probability measure. *)
Definition small_ball_setting {Z : space} (p : problem Z)
    N learn tau alpha b1 b2 :=
  measurable_problem p /\ (0 < N)%nat /\
  0 < tau /\ 0 < alpha /\ 0 < b1 /\ 0 < b2 /\
  statistic N (fun s => deviation p s (learn s)) /\
  (forall s, length s = N -> gap p s (learn s) <= tau) /\
  condition_28 p N learn alpha b1 b2.

Definition theorem_11_repaired :=
  forall (Z : space) (p : problem Z) N learn tau alpha b1 b2,
    small_ball_setting p N learn tau alpha b1 b2 ->
    let c2 :=
      Rpower alpha alpha * Rpower (b2 / (1 + alpha)) (1 + alpha) in
    with_probability (truth p) N (bound_29 b1 c2 alpha tau)
      (fun s => bias p (learn s) < 0).

(** ** Lemma 14 *)

(** The n-th term is the function [x n] of the n-th draw from P. So
    the terms are independent, and their laws may differ. *)
Section Terms.
  Context {Z : Type} (P : law Z) (x : nat -> Z -> R).
  Context (a b : nat -> R) (N : nat).

  Definition centred_in_range :=
    (0 < N)%nat /\ (forall n, a n < b n) /\
    forall n z, a n <= x n z - P (x n) <= b n.
  Definition mean_of_sum := sum (seq 0 N) (fun n => P (x n)).

  Definition inequality_31 xi :=
    chance (sample P N) (fun s =>
      sum (combine (seq 0 N) s) (fun '(n, z) => x n z) > xi)
    <= exp (- 2 * (xi - mean_of_sum) ^ 2
            / sum (seq 0 N) (fun n => (b n - a n) ^ 2)).
End Terms.

Definition lemma_14 :=
  forall Z (P : law Z) x a b N xi,
    finite P -> centred_in_range P x a b N ->
    0 < xi -> inequality_31 P x a b N xi.

(** The repair: xi is at least the mean. *)
Definition lemma_14_repaired :=
  forall (Z : space) (P : law Z) x a b N xi,
    probability P -> (forall n, bounded_measurable (x n)) ->
    centred_in_range P x a b N ->
    mean_of_sum P x N <= xi -> inequality_31 P x a b N xi.


(** * 3. The book's bounds, each for any probability measure *)

(** ** R1: the finite-class bound *)

Definition finite_class_bound :=
  forall (Z : space) (p : problem Z) members N delta,
    measurable_problem p -> (forall f : class p, In f members) ->
    (0 < N)%nat -> 0 < delta < 1 ->
  with_probability (truth p) N (1 - delta) (fun s => forall f,
    gap p s f <= Omega p
      + B p * sqrt (ln (size members / delta) / (2 * INR N))).

(** This holds against any fixed rival, so against the best one. *)
Definition excess_risk_bound :=
  forall (Z : space) (p : problem Z) members rival N delta,
    measurable_problem p -> (forall f : class p, In f members) ->
    (0 < N)%nat -> 0 < delta < 1 ->
  with_probability (truth p) N (1 - delta) (fun s =>
    forall f, is_chosen_by_VRM p s f ->
    risk p f - risk p rival <= Omega p - bias p rival + 2 * B p
      * sqrt (ln ((size members + 1) / delta) / (2 * INR N))).

(** ** Infinite classes *)

Definition dot {Z} (weights : list R) (s : list Z) (f : Z -> R) :=
  sum (combine weights s) (fun '(w, z) => w * f z).

(** What the book means by "all suprema are measurable". *)
Definition measurable_suprema {Z : space} {I} (P : law Z)
    (F : I -> Z -> R) :=
  forall c weights, statistic (length weights) (fun s =>
    sup (fun f => c * P (F f) + dot weights s (F f))).

Definition regular_problem {Z : space} (p : problem Z) :=
  measurable_problem p /\ measurable_suprema (truth p) (phi p).

(** The book's confidence term u. *)
Definition confidence {Z} (p : problem Z) N delta :=
  B p * sqrt (ln (1 / delta) / (2 * INR N)).

(** ** R2: the covering bound *)

(** A cover in L1 of the vicinal distribution of s (eq. 8). *)
Definition vicinal_cover {Z} (p : problem Z) radius s centres :=
  forall f, exists h, In h centres /\
    average s (fun z =>
      vicinity p z (fun v => Rabs (loss p f v - loss p h v)))
    <= radius.

Definition always_covered {Z} (p : problem Z) N radius C :=
  forall s, length s = N -> exists centres,
    vicinal_cover p radius s centres /\ size centres <= C.

(** One event serves every radius, which gives the infimum. *)
Definition covering_bound :=
  forall (Z : space) (p : problem Z) N delta,
    regular_problem p -> (0 < N)%nat -> 0 < delta < 1 ->
  with_probability (truth p) N (1 - delta) (fun s =>
    forall radius C, always_covered p N radius C -> forall f,
    gap p s f <= Omega p + confidence p N delta
      + 2 * radius + B p * sqrt (2 * ln C / INR N)).

Definition observed_covering_bound :=
  forall (Z : space) (p : problem Z) N delta,
    regular_problem p -> (0 < N)%nat -> 0 < delta < 1 ->
  with_probability (truth p) N (1 - delta) (fun s =>
    forall radius centres, vicinal_cover p radius s centres ->
    forall f,
    gap p s f <= Omega p + 3 * confidence p N delta
      + 2 * radius + B p * sqrt (2 * ln (size centres) / INR N)).

(** ** R2b: the corrected Theorem 8 *)

(** M s is the covering number of the smoothed class on s, or more.
    As a statistic, M must be measurable and bounded. *)
Definition counts_a_cover {Z : space} (p : problem Z) N radius M :=
  statistic N M /\
  forall s, length s = N -> exists centres,
    covers (phi p) radius s centres /\ size centres <= M s.

Definition corrected_theorem_8 :=
  forall (Z : space) (p : problem Z) N radius M delta,
    regular_problem p -> counts_a_cover p N radius M ->
    (0 < N)%nat -> 0 < delta < 1 ->
  with_probability (truth p) N (1 - delta) (fun s => forall f,
    risk p f <= vicinal_risk p s f + Omega p + 2 * radius
      + B p * sqrt (2 * ln (sample (truth p) N M / delta) / INR N)).

(** ** R3: the Rademacher bound *)

Definition coin {Z} (heads tails : Z) : law Z :=
  fun f => (f heads + f tails) / 2.

(** The law of m vectors of N fair signs. *)
Definition signs N m := sample (sample (coin 1 (-1)) N) m.

(** The book's r, for the functions F at the points s. *)
Definition rademacher {Z W} (p : problem Z)
    (F : class p -> W -> R) vectors s :=
  average vectors (fun vector => sup (fun f =>
    dot vector s (fun w => F f w - (low p + high p) / 2) / size s)).

(** The probability is over the sample and the signs together. *)
Definition rademacher_bound :=
  forall (Z : space) (p : problem Z) N m delta,
    regular_problem p -> (0 < N)%nat -> (0 < m)%nat ->
    0 < delta < 1 ->
  mean_at_least (truth p) N (1 - delta) (fun s =>
    chance (signs N m) (fun vectors => forall f,
      gap p s f <= Omega p + 2 * rademacher p (phi p) vectors s
        + 3 * confidence p N delta)).

(** A draw from the vicinity of z is [move (z, e)], for noise e. *)
Definition drawn_by {Z E : space} (p : problem Z)
    (noise : law E) (move : pairs Z E -> Z) :=
  probability noise /\ measurable_map move /\
  forall z f, vicinity p z f = noise (fun e => f (move (z, e))).

Definition rademacher_bound_on_draws :=
  forall (Z E : space) (p : problem Z) (noise : law E) move N m delta,
    regular_problem p -> measurable_suprema (truth p) (loss p) ->
    drawn_by p noise move -> (0 < N)%nat -> (0 < m)%nat ->
    0 < delta < 1 ->
  let row : law (pairs Z E) :=
    fun F => truth p (fun z => noise (fun e => F (z, e))) in
  mean_at_least row N (1 - delta) (fun rows =>
    chance (signs N m) (fun vectors => forall f,
      gap p (map fst rows) f <= Omega p
        + 2 * rademacher p (loss p) vectors (map move rows)
        + 3 * confidence p N delta)).

(** ** R10: the held-out bound *)

(** The chance that a Binomial(n, r) variable is at most j. *)
Definition binomial_tail n r j :=
  sum (seq 0 (S j)) (fun k =>
    Binomial.C n k * r ^ k * (1 - r) ^ (n - k)).

Definition held_out_bound :=
  forall (Z : space) (P : law Z) (errs : Z -> bool) n delta,
    probability P ->
    bounded_measurable (fun z => indicator (errs z = true)) ->
    0 < delta < 1 ->
  with_probability P n (1 - delta) (fun s =>
    let J := length (filter errs s) in
    chance P (fun z => errs z = true) <= sup_where
      (fun r => 0 <= r <= 1 /\ binomial_tail n r J >= delta)
      (fun r => r)).

(** ** R12: the betting bound *)

(** The loss l may be unbounded below. Its mean is then the limit of
    its means when cut off at a floor, and mu is that limit, or less. *)
Definition betting_setting {Z : space} (P : law Z) l b mu :=
  probability P /\ (forall z, l z <= b) /\
  forall floor, let cut z := Rmax floor (l z) in
    bounded_measurable cut /\ mu <= P cut.

Definition betting_bound :=
  forall (Z : space) (P : law Z) l b mu n delta,
    betting_setting P l b mu -> (0 < n)%nat -> 0 < delta < 1 ->
  with_probability P n (1 - delta) (fun s => forall h, b < h ->
    mu <= h - Rpower (delta * product s (fun z => h - l z))
                (1 / INR n)).

(** ** R16: the capacity bound *)

(** Q is the law with the density q. For a row z with the input x,
    [ratio (z, u)] is the vicinity's density v(u | x), over q(u).
    So the last line says that kappa bounds the book's integral. *)
Definition has_capacity {Z X : space} (Q : law X)
    (ratio : pairs Z X -> R) kappa :=
  probability Q /\ bounded_measurable ratio /\
  (forall z u, 0 <= ratio (z, u)) /\
  (forall z, Q (fun u => ratio (z, u)) = 1) /\
  forall z, Q (fun u => ratio (z, u) ^ 2) <= kappa.

(** A measurable function into the labels 0 to k - 1. *)
Definition labelling {X : space} k (g : X -> nat) :=
  (forall x, (g x < k)%nat) /\
  forall y, bounded_measurable (fun x => indicator (g x = y)).

Definition capacity_bound :=
  forall (Z X : space) (P : law Z) label k (Q : law X) ratio kappa
    N delta,
    probability P -> labelling k label ->
    has_capacity Q ratio kappa -> (0 < N)%nat -> 0 < delta < 1 ->
  let smoothed_loss g (z : Z) :=
    Q (fun u => ratio (z, u) * indicator (g u <> label z)) in
  with_probability P N (1 - delta) (fun s =>
    forall g : X -> nat, labelling k g ->
    P (smoothed_loss g) <= average s (smoothed_loss g)
      + (1 - 1 / INR k) * sqrt (kappa / INR N)
      + sqrt (ln (1 / delta) / (2 * INR N))).


(** * 4. No statement is true, or false, for a trivial reason *)

(** ** The paper's objects exist *)

Definition matchings_exist :=
  forall Z : domain, exists pair_up, @matching Z pair_up.

Definition smallest_covers_exist :=
  forall I Z (F : I -> Z -> R) members radius s,
    (forall f : I, In f members) -> 0 <= radius -> s <> [] ->
    exists centres, smallest_cover F radius s centres.

(** ** The hypotheses can be met *)

Definition countable A :=
  exists list_all : nat -> A, forall a, exists n, list_all n = a.

(** Suprema are measurable for a countable class, and for any class
    on a countable space where all bounded functions are measurable. *)
Definition suprema_are_often_measurable :=
  forall (Z : space) (p : problem Z), measurable_problem p ->
    countable (class p) \/
    countable Z /\ (forall f : Z -> R,
      (forall z, 0 <= f z <= 1) -> bounded_measurable f) ->
  measurable_suprema (truth p) (phi p) /\
  measurable_suprema (truth p) (loss p).

Definition varies {Z} (P : law Z) f :=
  P f ^ 2 < P (fun z => f z ^ 2).

(** Some smoothed loss is random, and has a bias. *)
Definition nontrivial {Z} (p : problem Z) :=
  exists f, varies (truth p) (phi p f) /\ bias p f <> 0.

Definition example_for_R1 :=
  exists (Z : space) (p : problem Z) members,
    measurable_problem p /\ nontrivial p /\
    forall f : class p, In f members.

(** The class has infinitely many different smoothed losses. *)
Definition example_for_R2_R2b_R3 :=
  exists (Z E : space) (p : problem Z) (noise : law E) move,
    regular_problem p /\ measurable_suprema (truth p) (loss p) /\
    drawn_by p noise move /\ nontrivial p /\
    (forall members, exists f, ~ In (phi p f) (map (phi p) members)) /\
    forall radius, 0 < radius -> exists C, forall N, (0 < N)%nat ->
      always_covered p N radius C /\
      counts_a_cover p N radius (fun _ => C).

Definition example_for_R10 :=
  exists (Z : space) (P : law Z) (errs : Z -> bool),
    let error z := indicator (errs z = true) in
    probability P /\ bounded_measurable error /\ varies P error.

Definition example_for_R12 :=
  exists (Z : space) (P : law Z) l b,
    betting_setting P l b (P l) /\ varies P l.

(** The label is random, and so is the vicinity's density at some u. *)
Definition example_for_R16 :=
  exists (Z X : space) (P : law Z) label (Q : law X) ratio kappa u,
    probability P /\ labelling 2 label /\
    has_capacity Q ratio kappa /\
    varies P (fun z => INR (label z)) /\
    varies P (fun z => ratio (z, u)).

(** VRM is the learner, and the promised chance is positive. *)
Definition example_for_theorem_11 :=
  exists (Z : space) (p : problem Z) N learn tau b1 b2,
    small_ball_setting p N learn tau 1 b1 b2 /\
    (forall s, is_chosen_by_VRM p s (learn s)) /\
    0 < bound_29 b1 ((b2 / 2) ^ 2) 1 tau.

Definition example_for_lemma_14 :=
  exists (Z : space) (P : law Z) x a b,
    probability P /\ (forall n, bounded_measurable (x n)) /\
    (forall N, (0 < N)%nat -> centred_in_range P x a b N) /\
    forall n, varies P (x n).


(** * 5. What is proved *)

Definition checked :=
  ~ theorem_4 /\
  ~ theorem_6_upper_limit /\ ~ theorem_6_lower_limit /\
  ~ lemma_7 /\
  ~ theorem_8 /\
  ~ corollary_9 /\
  ~ theorem_11 /\ theorem_11_repaired /\
  ~ lemma_14 /\ lemma_14_repaired /\
  finite_class_bound /\ excess_risk_bound /\
  covering_bound /\ observed_covering_bound /\
  corrected_theorem_8 /\
  rademacher_bound /\ rademacher_bound_on_draws /\
  held_out_bound /\
  betting_bound /\
  capacity_bound /\
  matchings_exist /\ smallest_covers_exist /\
  suprema_are_often_measurable /\
  example_for_R1 /\ example_for_R2_R2b_R3 /\ example_for_R10 /\
  example_for_R12 /\ example_for_R16 /\
  example_for_theorem_11 /\ example_for_lemma_14.
