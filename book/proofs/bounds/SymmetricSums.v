(** The algebra of elementary symmetric sums, for steps 1 and 4 of the proof of R12. *)
From VRM Require Export Sums.

(** The number of sets of k rows among n. Unlike [Binomial.C], it is 0 for k > n. *)
Fixpoint choose n k :=
  match n, k with
  | _, O => 1
  | O, S _ => 0
  | S m, S j => choose m j + choose m k
  end.

(** The sum, over all sets of k rows of s, of the product of their e. *)
Fixpoint symmetric_sum {Z} (e : Z -> R) k (s : list Z) {struct s} :=
  match s, k with
  | _, O => 1
  | [], S _ => 0
  | z :: rest, S j => e z * symmetric_sum e j rest + symmetric_sum e k rest
  end.

(** The sum, over the rows z of s, of d z times W of the other rows. *)
Fixpoint leave_one_out {Z} (d : Z -> R) (W : list Z -> R) s :=
  match s with
  | [] => 0
  | z :: rest => d z * W rest + leave_one_out d (fun others => W (z :: others)) rest
  end.

(** The polynomial a(0) x^n + ... + a(n). *)
Fixpoint polynomial (a : nat -> R) n x :=
  match n with O => a O | S m => x * polynomial a m x + a n end.

Lemma polynomial_le c a a' n x : 0 <= x -> (forall k, (k <= n)%nat -> c * a k <= a' k) ->
  c * polynomial a n x <= polynomial a' n x.
Proof.
  intros Hx. induction n as [| n IH]; intros Le; [exact (Le _ (le_n _)) |]. cbn [polynomial].
  pose proof (IH (fun k Hk => Le k (le_S _ _ Hk))). pose proof (Le _ (le_n _)). nra.
Qed.

Lemma choose_0 n : choose n 0 = 1.
Proof. now destruct n. Qed.

Lemma choose_1 n : choose n 1 = INR n.
Proof. induction n as [| n IH]; [reflexivity |]. cbn [choose]. rewrite choose_0, S_INR. lra. Qed.

Lemma choose_nonneg n : forall k, 0 <= choose n k.
Proof.
  induction n as [| n IH]; intros [| k]; simpl; try lra. apply Rplus_le_le_0_compat; apply IH.
Qed.

Lemma choose_positive n : forall k, (k <= n)%nat -> 0 < choose n k.
Proof.
  induction n as [| n IH]; intros [| k] Hk; simpl; try (lra || lia).
  apply Rplus_lt_le_0_compat; [apply IH; lia | apply choose_nonneg].
Qed.

Lemma choose_step n : forall k, (INR k + 1) * choose n (S k) = (INR n - INR k) * choose n k.
Proof.
  induction n as [| n IH]; intros [| k]; try (simpl; ring).
  - rewrite choose_1, choose_0. change (INR 0) with 0. ring.
  - generalize (IH k) (IH (S k)). cbn [choose]. rewrite !S_INR. lra.
Qed.

Section Algebra.
  Context {Z : Type}.
  Implicit Types (e d : Z -> R) (s : list Z).

  Lemma product_cons e z s : product (z :: s) e = e z * product s e.
  Proof. reflexivity. Qed.

  Lemma product_ext s e d : (forall z, In z s -> e z = d z) -> product s e = product s d.
  Proof. intros H. unfold product. f_equal. now apply map_ext_in. Qed.

  Lemma product_const s c : product s (fun _ => c) = c ^ length s.
  Proof. induction s as [| z s IH]; [reflexivity | now rewrite product_cons, IH]. Qed.

  Lemma product_positive s e : (forall z, 0 < e z) -> 0 < product s e.
  Proof.
    intros H. induction s as [| z s IH]; [exact Rlt_0_1 | exact (Rmult_lt_0_compat _ _ (H z) IH)].
  Qed.

  Lemma symmetric_sum_0 e s : symmetric_sum e 0 s = 1.
  Proof. now destruct s. Qed.

  Lemma symmetric_sum_1 e s : symmetric_sum e 1 s = sum s e.
  Proof.
    induction s as [| z s IH]; [reflexivity |]. cbn [symmetric_sum].
    rewrite symmetric_sum_0, sum_cons, IH. ring.
  Qed.

  Lemma symmetric_sum_beyond e s : forall k, (length s < k)%nat -> symmetric_sum e k s = 0.
  Proof.
    induction s as [| z s IH]; intros [| k] Hk; simpl in *; try (reflexivity || lia).
    rewrite !IH by lia. ring.
  Qed.

  Lemma symmetric_sum_scale e d c s : (forall z, In z s -> e z = c * d z) ->
    forall k, symmetric_sum e k s = c ^ k * symmetric_sum d k s.
  Proof.
    induction s as [| z s IH]; intros H [| k]; try (simpl; ring). cbn [symmetric_sum].
    rewrite !IH, H by auto with datatypes. cbn [pow]. ring.
  Qed.

  Lemma symmetric_sum_const e c s : (forall z, In z s -> e z = c) ->
    forall k, symmetric_sum e k s = c ^ k * choose (length s) k.
  Proof.
    induction s as [| z s IH]; intros H [| k]; try (simpl; ring). cbn [symmetric_sum].
    rewrite !IH, H by auto with datatypes. simpl. ring.
  Qed.

  Lemma symmetric_sum_nonneg e s : (forall z, 0 <= e z) -> forall k, 0 <= symmetric_sum e k s.
  Proof.
    intros Nonneg. induction s as [| z s IH]; intros [| k]; simpl; try lra.
    generalize (IH k) (IH (S k)) (Nonneg z). nra.
  Qed.

  (** With the other rows fixed, F can only rise with the e of one row. *)
  Definition rises_with e (F : list Z -> R) :=
    forall before z z' after, e z <= e z' -> F (before ++ z :: after) <= F (before ++ z' :: after).

  Lemma symmetric_sum_rises e k : (forall z, 0 <= e z) -> rises_with e (symmetric_sum e k).
  Proof.
    intros Nonneg before z z' after Le. revert k.
    induction before as [| y before IH]; intros [| k]; simpl; try lra.
    - pose proof (symmetric_sum_nonneg e after Nonneg k). nra.
    - generalize (IH k) (IH (S k)) (Nonneg y). nra.
  Qed.

  Lemma leave_one_out_linear d c s : forall V W,
    leave_one_out d (fun others => c * V others + W others) s
    = c * leave_one_out d V s + leave_one_out d W s.
  Proof.
    induction s as [| z s IH]; intros V W; cbn [leave_one_out]; [| rewrite IH]; ring.
  Qed.

  (** Step 1, before the sums are divided by their numbers of terms. *)
  Lemma counting_sets e s : forall k,
    leave_one_out (fun z => e z - 1) (symmetric_sum e k) s
    = (INR k + 1) * symmetric_sum e (S k) s - (size s - INR k) * symmetric_sum e k s.
  Proof.
    induction s as [| z s IH]; intros k.
    { rewrite size_nil. destruct k; simpl; ring. }
    rewrite size_cons. destruct k as [| k]; cbn [leave_one_out symmetric_sum].
    - rewrite <- (functional_extensionality _ _ (symmetric_sum_0 e)), IH, !symmetric_sum_0.
      change (INR 0) with 0. ring.
    - rewrite (leave_one_out_linear _ _ s (symmetric_sum e k) (symmetric_sum e (S k))).
      rewrite !IH, S_INR. ring.
  Qed.

  Lemma expand_first_row e z s x n :
    polynomial (fun k => symmetric_sum e k (z :: s)) (S n) x
    = (x + e z) * polynomial (fun k => symmetric_sum e k s) n x + symmetric_sum e (S n) s.
  Proof.
    induction n as [| n IH].
    - simpl. rewrite symmetric_sum_0. ring.
    - remember (S n) as m eqn:Hm. cbn [polynomial]. rewrite IH, Hm. simpl. ring.
  Qed.

  Lemma expand_product e s x :
    product s (fun z => x + e z) = polynomial (fun k => symmetric_sum e k s) (length s) x.
  Proof.
    induction s as [| z s IH]; [reflexivity |]. cbn [length].
    rewrite product_cons, IH, expand_first_row, (symmetric_sum_beyond e s (S _)) by lia. ring.
  Qed.

  (** No symmetric sum is more than 1 / delta times its value when every e is m. *)
  Definition sums_are_small delta e m s :=
    forall k, (k <= length s)%nat -> delta * symmetric_sum e k s <= m ^ k * choose (length s) k.

  (** Step 4: compare two expansions term by term. *)
  Lemma small_product delta e m s x : sums_are_small delta e m s -> 0 <= x ->
    delta * product s (fun z => x + e z) <= (x + m) ^ length s.
  Proof.
    intros Small Hx. rewrite <- product_const, expand_product, (expand_product (fun _ => m)).
    apply polynomial_le; [exact Hx |]. intros k Hk.
    rewrite (symmetric_sum_const (fun _ => m) m) by reflexivity. exact (Small k Hk).
  Qed.

  Lemma small_term delta e m s z : sums_are_small delta e m s -> 0 <= delta ->
    (forall z, 0 <= e z) -> In z s -> delta * e z <= m * size s.
  Proof.
    intros Small Hdelta Nonneg Row. pose proof (term_le_sum s e z Nonneg Row) as Term.
    assert (Length : (1 <= length s)%nat) by (destruct s; [destruct Row | simpl; lia]).
    generalize (Small 1%nat Length). rewrite symmetric_sum_1, choose_1. unfold size. nra.
  Qed.
End Algebra.
