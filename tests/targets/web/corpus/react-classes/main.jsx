import { Component, createRef } from "react";
import { createRoot } from "react-dom/client";

class Helpdesk extends Component {
  state = { tickets: [], nextNumber: 100 };
  field = createRef();

  openTicket(summary) {
    this.setState(({ tickets, nextNumber }) => ({
      tickets: [...tickets, { number: nextNumber, summary, status: "open" }],
      nextNumber: nextNumber + 1,
    }));
  }

  handleSubmit = (event) => {
    event.preventDefault();
    this.openTicket(this.field.current.value);
    event.target.reset();
  };

  render() {
    return (
      <form onSubmit={this.handleSubmit}>
        <input ref={this.field} />
        {this.state.tickets.map((ticket) => (
          <p key={ticket.number}>
            #{ticket.number} {ticket.summary}
          </p>
        ))}
      </form>
    );
  }
}

createRoot(document.getElementById("app")).render(<Helpdesk />);
