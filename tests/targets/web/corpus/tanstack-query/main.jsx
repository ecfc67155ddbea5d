import { QueryClient, QueryClientProvider, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";

const request = (options) => fetch("/api/comments", options).then((response) => response.json());

function Thread() {
  const client = useQueryClient();
  const { data = [] } = useQuery({ queryKey: ["comments"], queryFn: () => request() });
  const posting = useMutation({
    mutationFn: (body) => request({ method: "POST", body: JSON.stringify({ author: "ada", body }) }),
    onSuccess: () => client.invalidateQueries({ queryKey: ["comments"] }),
  });
  return (
    <form action={(form) => posting.mutate(form.get("body"))}>
      <input name="body" />
      {data.map((comment) => (
        <p key={comment.id}>
          {comment.author}: {comment.body}
        </p>
      ))}
    </form>
  );
}

createRoot(document.getElementById("app")).render(
  <QueryClientProvider client={new QueryClient()}>
    <Thread />
  </QueryClientProvider>,
);
