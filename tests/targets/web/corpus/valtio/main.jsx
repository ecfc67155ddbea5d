import { createRoot } from "react-dom/client";
import { proxy, useSnapshot } from "valtio";

const kennel = proxy({ dogs: [], capacity: 12 });

function admit(form) {
  kennel.dogs.push({ breed: form.get("breed"), walked: false });
}

function Kennel() {
  const { dogs } = useSnapshot(kennel);
  return (
    <form action={admit}>
      <input name="breed" />
      {dogs.map((dog, i) => (
        <p key={i}>{dog.breed}</p>
      ))}
    </form>
  );
}

createRoot(document.getElementById("app")).render(<Kennel />);
