FROM python:3.9-slim
RUN pip install mindspore==2.0.0 numpy==1.21.6
COPY train.py .
CMD ["python", "train.py"]
