import { html, LitElement, render } from "lit";

class PackingList extends LitElement {
  static properties = { destination: {}, luggage: { state: true } };

  constructor() {
    super();
    this.luggage = [];
  }

  pack(article) {
    this.luggage = [...this.luggage, { article, fragile: false }];
  }

  #submit(event) {
    event.preventDefault();
    this.pack(event.target.elements.article.value);
    event.target.reset();
  }

  render() {
    return html`
      <h1>${this.destination}</h1>
      <form @submit=${this.#submit}><input name="article" /></form>
      ${this.luggage.map(({ article }) => html`<p>${article}</p>`)}
    `;
  }
}

class TravelShell extends LitElement {
  render() {
    return html`<packing-list destination="Lisbon"></packing-list>`;
  }
}

customElements.define("packing-list", PackingList);
customElements.define("travel-shell", TravelShell);
render(html`<travel-shell></travel-shell>`, document.getElementById("app"));
