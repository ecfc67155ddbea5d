class ScoreBoard extends HTMLElement {
  #players = [];
  #list;

  connectedCallback() {
    const root = this.attachShadow({ mode: "open" });
    root.innerHTML = "<input><pre></pre>";
    this.#list = root.querySelector("pre");
    root.querySelector("input").addEventListener("change", ({ target }) => {
      this.enrol(target.value);
      target.value = "";
    });
  }

  enrol(nickname) {
    this.#players.push({ nickname, points: 0 });
    this.#list.textContent = this.#players.map((player) => `${player.nickname}: ${player.points}`).join("\n");
  }
}

customElements.define("score-board", ScoreBoard);
document.getElementById("app").append(new ScoreBoard());
