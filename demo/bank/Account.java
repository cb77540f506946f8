package bank;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A current account, with amounts in cents. */
public class Account {
  private static final Pattern NUMBER = Pattern.compile("[A-Z]{2}\\d{6}");
  private static final int FREE_TRANSFERS = 2;

  private final String number;
  private final List<String> history = new ArrayList<>();
  private long balance;
  private long overdraft;
  private int transfers;
  private boolean frozen;

  public Account(String number, long openingBalance) {
    if (number == null || !NUMBER.matcher(number).matches()) {
      throw new IllegalArgumentException("not an account number: " + number);
    }
    if (openingBalance < 0) {
      throw new IllegalArgumentException("an account cannot open in debt");
    }
    this.number = number;
    this.balance = openingBalance;
  }

  public long getBalance() {
    return balance;
  }

  public List<String> getHistory() {
    return new ArrayList<>(history);
  }

  public void allowOverdraft(long limit) {
    if (limit < 0 || limit > 500_000) {
      throw new IllegalArgumentException("the limit is out of range");
    }
    overdraft = limit;
  }

  public void freeze() {
    frozen = true;
  }

  public void deposit(long amount) {
    requireUsable(amount);
    balance = Math.addExact(balance, amount);
    history.add("in " + amount);
  }

  public void withdraw(long amount) {
    requireUsable(amount);
    if (amount - overdraft > balance) {
      throw new IllegalStateException("insufficient funds");
    }
    balance -= amount;
    history.add("out " + amount);
  }

  /** Moves money, and returns the fee: nothing at first, then more for going abroad. */
  public long transfer(Account target, long amount) {
    if (target == this) {
      throw new IllegalArgumentException("a transfer needs two accounts");
    }
    boolean domestic = target.number.startsWith(number.substring(0, 2));
    long fee = transfers < FREE_TRANSFERS ? 0 : domestic ? 25 : 150;
    target.requireUsable(amount);
    withdraw(amount + fee);
    target.deposit(amount);
    transfers++;
    return fee;
  }

  public String standing() {
    if (balance < 0) {
      return "overdrawn";
    }
    return balance >= 1_000_000 && history.size() >= 3 ? "premium" : "regular";
  }

  private void requireUsable(long amount) {
    if (frozen) {
      throw new IllegalStateException("the account is frozen");
    }
    if (amount <= 0) {
      throw new IllegalArgumentException("the amount must be positive");
    }
  }
}
