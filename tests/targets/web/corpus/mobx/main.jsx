import { makeAutoObservable } from "mobx";
import { observer } from "mobx-react-lite";
import { createRoot } from "react-dom/client";

class Expense {
  amount = 12.5;
  approved = false;

  constructor(purpose) {
    this.purpose = purpose;
    makeAutoObservable(this);
  }

  approve() {
    this.approved = true;
  }
}

class Report {
  expenses = [];
  currency = "EUR";

  constructor() {
    makeAutoObservable(this);
  }

  get total() {
    return this.expenses.reduce((sum, expense) => sum + expense.amount, 0);
  }

  claim(purpose) {
    this.expenses.push(new Expense(purpose));
  }
}

const report = new Report();

const Expenses = observer(() => (
  <form action={(form) => report.claim(form.get("purpose"))}>
    <input name="purpose" />
    {report.expenses.map((expense) => (
      <p key={expense.purpose} onClick={() => expense.approve()}>
        {expense.purpose} {expense.approved && "✓"}
      </p>
    ))}
    {report.total} {report.currency}
  </form>
));

createRoot(document.getElementById("app")).render(<Expenses />);
