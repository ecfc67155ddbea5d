import express, { type Request, type Response } from "express";

const notes: { text: string }[] = [];

function jot(text: string): void {
  notes.push({ text });
}

const app = express().use(express.json());
app.get("/", (request: Request, response: Response) => response.json(notes));
app.post("/", (request: Request, response: Response) => {
  jot(request.body.text as string);
  response.sendStatus(201);
});
app.listen(process.argv[2], "127.0.0.1");
