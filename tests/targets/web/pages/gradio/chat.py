import gradio

gradio.ChatInterface(lambda message, history: f"That has {len(message)} letters.").launch()
