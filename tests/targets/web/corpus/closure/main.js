function createQueue(onChange) {
  let jobs = [];
  return {
    enqueue(file) {
      jobs = [...jobs, { file, copies: 1 }];
      onChange(jobs);
    },
    cancelAll() {
      jobs = [];
      onChange(jobs);
    },
  };
}

function start(root) {
  root.innerHTML = "<input><button>Cancel all</button><pre></pre>";
  const [field, button, list] = root.children;
  const queue = createQueue((jobs) => {
    list.textContent = jobs.map((job) => `${job.copies} × ${job.file}`).join("\n");
  });
  field.addEventListener("change", () => {
    queue.enqueue(field.value);
    field.value = "";
  });
  button.addEventListener("click", () => queue.cancelAll());
}

start(document.getElementById("app"));
