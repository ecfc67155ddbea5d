import { createSignal, For } from "solid-js";
import { render } from "solid-js/web";

function SignUp(props) {
  const submit = (event) => {
    event.preventDefault();
    props.onEnter(event.target.runner.value);
    event.target.reset();
  };
  return (
    <form onSubmit={submit}>
      <input name="runner" />
    </form>
  );
}

function Race() {
  const [runners, setRunners] = createSignal([]);
  const enter = (runner) => setRunners((all) => [...all, { runner, bib: all.length + 1 }]);
  return (
    <main>
      <SignUp onEnter={enter} />
      <ol>
        <For each={runners()}>{(entry) => <li>{entry.runner}</li>}</For>
      </ol>
    </main>
  );
}

render(() => <Race />, document.getElementById("app"));
